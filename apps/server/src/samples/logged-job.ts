import type { Job } from '@scansion/protocol';
import type { JobHead } from '../store/records.ts';
import type { SampleLog } from './sample-log.ts';

/** What it takes to read a job's samples. */
export interface LoggedJob {
  head: JobHead;
  job: Job;
  sampleLog: SampleLog;
  /** When each starter began. */
  offsets: number[];
  /** What a chart shows unless it asks for a focus. */
  defaultFoci: string[];
}
