// What is taken away from the server: reports, exports, backups and metrics.

import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { fileNameOf } from '@scansion/protocol';
import type { Response } from 'express';
import { demandSweepRuns } from '../jobs/sweeps.ts';
import type { TableFormat } from '../samples/copy-samples.ts';
import { drawReport, gatherReport } from '../share/reports.ts';
import { tableOfSweep } from '../share/sweep-table.ts';
import { collectMetrics } from './metrics.ts';
import { route, untilLeft } from './route.ts';

const BINARY = 'application/octet-stream';

async function sendFile(response: Response, name: string, type: string, chunks: AsyncGenerator<Buffer>): Promise<void> {
  // Until the first bytes are there, a failure can still be answered with its reason.
  const first = await chunks.next();
  response
    .attachment(name)
    .type(type)
    .write(first.value ?? '');
  // A failure from here on cuts the connection, by which the client knows that its file is not whole.
  await pipeline(Readable.from(chunks, { objectMode: false }), response).catch(() => response.destroy());
  await chunks.return(undefined);
}

const exportRoute = (format: TableFormat, label: string, type: string) =>
  route({
    method: 'GET',
    path: `/jobs/:job/export.${format}`,
    summary: `Download every sample of a job as ${label}`,
    permission: 'read',
    changes: false,
    sends: [type],
    async handle({ params, response }, { catalogue, exports }) {
      const left = untilLeft(response);
      const snapshot = await catalogue.find(params.job);
      await sendFile(response, fileNameOf(snapshot.job, format), type, exports.samples(snapshot, format, left));
    },
  });

export const SHARE_ROUTES = [
  route({
    method: 'GET',
    path: '/jobs/:job/report.html',
    summary: "Download a job's report, as one HTML file",
    permission: 'read',
    changes: false,
    sends: ['text/html'],
    async handle({ params, response }, services) {
      const data = await gatherReport(params.job, services);
      const report = drawReport(data, services.reportModule);
      response.attachment(fileNameOf(data.job, 'html')).send(report);
    },
  }),
  route({
    method: 'GET',
    path: '/sweeps/:id/report.html',
    summary: "Download a sweep's report, as one HTML file",
    permission: 'read',
    changes: false,
    sends: ['text/html'],
    async handle({ params, response }, { sweeps, version, reportModule }) {
      const sweep = await sweeps.find(params.id);
      const report = drawReport({ sweep, version, madeAt: Date.now() }, reportModule);
      response.attachment(fileNameOf(sweep, 'html')).send(report);
    },
  }),
  route({
    method: 'GET',
    path: '/sweeps/:id/export.csv',
    summary: 'Download each run of a sweep as a row of CSV',
    permission: 'read',
    changes: false,
    sends: ['text/csv'],
    async handle({ params: { id }, response }, { reader, catalogue }) {
      const runs = await demandSweepRuns(reader, id);
      await sendFile(
        response,
        fileNameOf({ name: runs[0]?.name ?? '', id }, 'csv'),
        'text/csv',
        tableOfSweep(runs, catalogue),
      );
    },
  }),
  exportRoute('csv', 'CSV', 'text/csv'),
  exportRoute('parquet', 'Parquet', 'application/vnd.apache.parquet'),
  route({
    method: 'GET',
    path: '/backup',
    summary: 'Download the whole store, as one DuckDB file',
    permission: 'administer',
    changes: false,
    sends: [BINARY],
    handle: ({ response }, { exports }) => sendFile(response, 'scansion.duckdb', BINARY, exports.backup()),
  }),
  route({
    method: 'GET',
    path: '/metrics',
    atRoot: true,
    summary: "Get the figures of jobs, hosts and the server, in Prometheus's text format",
    permission: 'read',
    changes: false,
    sends: ['text/plain'],
    async handle({ response }, services) {
      const registry = await collectMetrics(services);
      response.set('Content-Type', registry.contentType).end(await registry.metrics());
    },
  }),
];
