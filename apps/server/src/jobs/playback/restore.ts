import { JobAnalysis, type Policy, REPLAY_SECONDS, type SampleFrame } from '@scansion/analysis';
import { unpackSamples } from '../../samples/block.ts';
import type { SampledEntry } from '../../samples/entries.ts';
import { readBlocks, seriesOf } from '../../samples/read-log.ts';
import { nameSamples, type SampleLog } from '../../samples/sample-log.ts';
import type { StoredJob } from '../../store/read-jobs.ts';
import type { Reader } from '../../store/transaction.ts';
import { takingTurns } from '../../turns.ts';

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
  for await (const { samples } of readBlocks(reader, sampleLog, ['samples'], stretch))
    await take(unpackSamples(samples));
  await take(earlier);
  return new JobAnalysis(policy, analysis, recent);
}
