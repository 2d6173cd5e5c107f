import { JobAnalysis, type Policy, REPLAY_SECONDS, type SampleFrame } from '@scansion/analysis';
import type { StoredJob } from '../store/read-jobs.ts';
import type { Reader } from '../store/transaction.ts';
import { unpackSamples } from '../tape/block.ts';
import type { SampledEntry } from '../tape/entries.ts';
import { readBlocks, seriesOf } from '../tape/read-tape.ts';
import { nameSamples, type Tape } from '../tape/tape.ts';
import { takingTurns } from '../turns.ts';

/** Where on a tape a state was saved: in this block, after these entries of it. */
interface Place {
  block: number;
  earlier: SampledEntry[];
}

/** A saved analysis, with the recent samples that it needs to go on from `fromSeconds`. */
export async function restoreAnalysis(
  reader: Reader,
  tape: Tape,
  { record, analysis }: StoredJob,
  { block, earlier }: Place,
  fromSeconds: number,
  policy: Policy,
): Promise<JobAnalysis> {
  const series = await seriesOf(reader, tape);
  const stretch = { fromSeconds: fromSeconds - REPLAY_SECONDS, untilBlock: block };
  const recent: SampleFrame[] = [];
  const giveWay = takingTurns();
  const take = async (entries: SampledEntry[]) => {
    for (const { starterKey, atSeconds, samples } of entries) {
      const { starter, host = '' } = record.starters[starterKey]?.identity ?? {};
      if (!starter || !samples || atSeconds < stretch.fromSeconds) continue;
      recent.push({ starter, host, atSeconds, samples: nameSamples(samples, series) });
      await giveWay();
    }
  };
  for await (const { samples } of readBlocks(reader, tape, ['samples'], stretch)) await take(unpackSamples(samples));
  await take(earlier);
  return new JobAnalysis(policy, analysis, recent);
}
