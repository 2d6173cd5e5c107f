// A report is drawn by the dashboard's own components, which the build puts in a module that is loaded on first use.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Refusal, type ReportData, type SweepReportData } from '@scansion/protocol';
import type { Catalogue } from '../jobs/catalogue.ts';
import type { JobModels } from '../needs/models.ts';
import { chartWindow, readChart } from '../samples/read-chart.ts';
import type { Reader } from '../store/transaction.ts';

/** A report's charts are a few hundred pixels wide, and more buckets would only make the file larger. */
const MOST_BUCKETS = 170;

interface Parts {
  catalogue: Catalogue;
  models: JobModels;
  reader: Reader;
  version: string;
}

export async function gatherReport(
  idOrName: string,
  { catalogue, models, reader, version }: Parts,
): Promise<ReportData> {
  const snapshot = await catalogue.find(idOrName);
  const job = await catalogue.job(snapshot.head.id);
  const window = chartWindow({}, job, MOST_BUCKETS);
  const chart = await readChart(reader, snapshot, snapshot.defaultFoci, window);
  return { job, chart, needs: await models.describe(snapshot), version, madeAt: Date.now() };
}

export function drawReport(data: ReportData | SweepReportData, reportModule: string): string {
  if (!existsSync(reportModule)) {
    throw new Refusal('unavailable', 'The report is not built. Run "npm run build", or reinstall Scansion.');
  }
  const { renderReport }: { renderReport(data: ReportData | SweepReportData): string } =
    createRequire(reportModule)(reportModule);
  return renderReport(data);
}
