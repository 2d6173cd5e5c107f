// How much a job did, summed over its samples.
import type { ComparedRun } from '@scansion/analysis';
import type { Metric, MetricValues } from '@scansion/protocol';
import type { Reader } from '../store/transaction.ts';
import type { LoggedJob } from './logged-job.ts';
import { keysOf, readSampledEntries, seriesOf } from './read-log.ts';
import { nameSamples } from './sample-log.ts';

const NEEDED: string[] = [
  'sample.seconds',
  'job.paused',
  'io.readBytesPerSecond',
  'farm.tasksPerSecond',
  'farm.workers',
] satisfies Metric[];

/** Of its last attempt, as its totals are. An amount is unknown unless every sample that should have it does. */
export async function readWork(
  reader: Reader,
  { sampleLog, job, defaultFoci }: LoggedJob,
): Promise<ComparedRun['work']> {
  const fromSeconds = job.submission?.attempts.at(-1)?.fromSeconds ?? 0;
  const series = await seriesOf(reader, sampleLog);
  const wanted = keysOf(series, ({ metric, focus }) => NEEDED.includes(metric) && defaultFoci.includes(focus));
  const amounts = () => ({ sum: 0, known: 0, due: 0 });
  const [tasks, bytes] = [amounts(), amounts()];
  let pausedSeconds = 0;
  for await (const entries of readSampledEntries(reader, sampleLog, { fromSeconds }, wanted)) {
    for (const { atSeconds, samples } of entries) {
      if (!samples || atSeconds <= fromSeconds) continue;
      const values: MetricValues = Object.assign({}, ...Object.values(nameSamples(samples, series)));
      const seconds = values['sample.seconds'];
      pausedSeconds += (values['job.paused'] ?? 0) * (seconds ?? 0);
      for (const [amount, rate, mark] of [
        [tasks, values['farm.tasksPerSecond'], values['farm.workers']],
        [bytes, values['io.readBytesPerSecond'], seconds],
      ] as const) {
        amount.sum += (rate ?? 0) * (seconds ?? 0);
        amount.known += Number(rate !== undefined);
        amount.due += Number(mark !== undefined);
      }
    }
  }
  const totalOf = ({ sum, known, due }: typeof tasks) => (known > 0 && known >= due ? Math.round(sum) : null);
  return { tasks: totalOf(tasks), readBytes: totalOf(bytes), pausedSeconds };
}
