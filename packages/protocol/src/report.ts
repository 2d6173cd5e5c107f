import type { Chart } from './answers/chart.ts';
import type { Job } from './answers/jobs.ts';
import type { JobNeeds } from './answers/needs.ts';
import type { Sweep } from './sweeps.ts';

/** All that a job's report is drawn from. */
export interface ReportData {
  job: Job;
  chart: Chart;
  needs: JobNeeds;
  version: string;
  madeAt: number;
}

export interface SweepReportData extends Pick<ReportData, 'version' | 'madeAt'> {
  sweep: Sweep;
}

/** What a job's report or export is called by default. */
export function fileNameOf({ name, id }: Pick<Job, 'name' | 'id'>, extension: string): string {
  const words = `${name.slice(0, 50)} ${id}`.match(/[\p{L}\p{N}_]+/gu) ?? [];
  return `${words.join('-') || 'job'}.${extension}`;
}
