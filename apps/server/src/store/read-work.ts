// How much a job did, summed over its samples.
import type { ComparedRun } from '@scansion/analysis';
import type { Metric } from '@scansion/protocol';
import { marks, type Reader } from './database.ts';

const COLUMNS: Record<string, Metric> = {
  seconds: 'sample.seconds',
  paused: 'job.paused',
  bytes: 'io.readBytesPerSecond',
  tasks: 'farm.tasksPerSecond',
  workers: 'farm.workers',
};

/** `foci` are the whole job and its farm. Only the samples after `fromSeconds` count. */
export async function readWork(reader: Reader, jobKey: number, foci: string[], fromSeconds: number) {
  const metrics = Object.values(COLUMNS);
  const columns = Object.keys(COLUMNS).map((name) => `max(value) FILTER (metric = ?) AS ${name}`);
  const [work] = await reader.read<ComparedRun['work']>(
    `SELECT CASE WHEN count(tasks) >= count(workers) THEN round(sum(tasks * seconds)) END AS tasks,
            CASE WHEN count(bytes) >= count(seconds) THEN round(sum(bytes * seconds)) END AS readBytes,
            coalesce(sum(paused * seconds), 0) AS pausedSeconds
     FROM (SELECT ${columns.join(', ')} FROM samples JOIN series USING (job_key, series_key)
           WHERE job_key = ? AND at_seconds > ? AND metric IN (${marks(metrics)}) AND focus IN (${marks(foci)})
           GROUP BY starter_key, at_seconds)`,
    [...metrics, jobKey, fromSeconds, ...metrics, ...foci],
  );
  return work ?? { tasks: null, readBytes: null, pausedSeconds: 0 };
}
