import { JobAnalysis, type Policy, REPLAY_SECONDS, type SampleFrame, WHOLE_SAMPLES } from '@scansion/analysis';
import { unpackSamples } from '../../samples/block.ts';
import type { SampledEntry } from '../../samples/entries.ts';
import { readBlocks, seriesOf } from '../../samples/read-log.ts';
import { nameSamples, type SampleLog } from '../../samples/sample-log.ts';
import type { StoredJob } from '../../store/read-jobs.ts';
import type { Reader } from '../../store/transaction.ts';
import { takingTurns } from '../../turns.ts';

const PART_OF_A_HOST = /^\/Machine\/[^/]*\//;

/** Where on a sample log a state was saved: in this block, after these entries of it. */
interface Place {
  block: number;
  earlier: SampledEntry[];
}

/** A saved analysis, with the recent samples that it needs to go on from `fromSeconds`. */
export async function restoreAnalysis(
  reader: Reader,
  sampleLog: SampleLog,
  { record, analysis }: StoredJob,
  { block, earlier }: Place,
  fromSeconds: number,
  policy: Policy,
): Promise<JobAnalysis> {
  const series = await seriesOf(reader, sampleLog);
  const stretch = { fromSeconds: fromSeconds - REPLAY_SECONDS, untilBlock: block };
  const entries: SampledEntry[] = [];
  for await (const { samples } of readBlocks(reader, sampleLog, ['samples'], stretch))
    entries.push(...unpackSamples(samples));
  // Of all but each starter's last few samples, nothing is read of its programs and processes.
  const wholes = series.map((one) => (PART_OF_A_HOST.test(one.focus) ? undefined : one));
  const [recent, later, giveWay] = [[] as SampleFrame[], new Map<number, number>(), takingTurns()];
  for (const { starterKey, atSeconds, samples } of [...entries, ...earlier].reverse()) {
    const { starter, host = '' } = record.starters[starterKey]?.identity ?? {};
    if (!starter || !samples || atSeconds < stretch.fromSeconds) continue;
    const count = later.get(starterKey) ?? 0;
    later.set(starterKey, count + 1);
    recent.push({
      starter,
      host,
      atSeconds,
      samples: nameSamples(samples, count > 2 * WHOLE_SAMPLES ? wholes : series),
    });
    await giveWay();
  }
  return new JobAnalysis(policy, analysis, recent.reverse());
}
