// What is taken away from the server: reports, exports and metrics.
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { fileNameOf } from '@scansion/protocol';
import { collectMetrics } from '../share/metrics.ts';
import { drawReport, gatherReport } from '../share/reports.ts';
import type { TableFormat } from '../store/copy-samples.ts';
import { route } from './route.ts';

const exportRoute = (format: TableFormat, label: string, type: string) =>
  route({
    method: 'GET',
    path: `/jobs/:job/export.${format}`,
    summary: `Download every sample of a job as ${label}`,
    permission: 'read',
    changes: false,
    sends: [type],
    async handle({ params, response }, { catalogue, exports }) {
      const left = new AbortController();
      response.on('close', () => left.abort());
      const snapshot = await catalogue.find(params.job);
      const chunks = exports.read(snapshot, format, left.signal);
      // Until the first bytes are there, a failure can still be answered with its reason.
      const first = await chunks.next();
      response
        .attachment(fileNameOf(snapshot.job, format))
        .type(type)
        .write(first.value ?? '');
      // A failure from here on cuts the connection, by which the client knows that its file is not whole.
      await pipeline(Readable.from(chunks, { objectMode: false }), response).catch(() => response.destroy());
      await chunks.return(undefined);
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
  exportRoute('csv', 'CSV', 'text/csv'),
  exportRoute('parquet', 'Parquet', 'application/vnd.apache.parquet'),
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
