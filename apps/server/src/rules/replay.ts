// Tells a fresh analysis all that a recorded job's was told. The job's own actions are made again as they were.
import { JobAnalysis, type Policy } from '@scansion/analysis';
import { type FrameChanges, observationOf, type ServerChanges } from '../jobs/recording.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import { keysOf, readEntries, seriesOf } from '../samples/read-log.ts';
import { nameSamples } from '../samples/sample-log.ts';
import { readStarterHeads } from '../store/read-jobs.ts';
import { CHECKPOINT_KEY, newStarter, SERVER_KEY } from '../store/records.ts';
import type { Reader } from '../store/transaction.ts';
import { takingTurns } from '../turns.ts';

/** Rules read the whole job, its pattern and its regions, and no program or process. */
const isForRules = (focus: string) => /^\/(Machine\/[^/]*$|Pattern\/|Code\/)/.test(focus);

export interface ReplayOptions {
  untilSeconds?: number | undefined;
  /** Called after each frame. */
  watch?(analysis: JobAnalysis, atSeconds: number): void;
  signal?: AbortSignal | undefined;
}

export async function replayJob(reader: Reader, { sampleLog }: Snapshot, policy: Policy, options: ReplayOptions = {}) {
  const { untilSeconds = Infinity, watch, signal } = options;
  const starters = (await readStarterHeads(reader, sampleLog.jobKey)).map(newStarter);
  const series = await seriesOf(reader, sampleLog);
  const wanted = policy.isRulesOnly ? keysOf(series, ({ focus }) => isForRules(focus)) : undefined;
  const analysis = new JobAnalysis(policy);
  const giveWay = takingTurns();
  for await (const page of readEntries(reader, sampleLog, {}, wanted)) {
    for (const { starterKey, atSeconds, changes, samples } of page) {
      if (starterKey === CHECKPOINT_KEY) continue;
      const starter = starters[starterKey];
      if (starterKey === SERVER_KEY) {
        const told: ServerChanges = JSON.parse(changes ?? '');
        if ('action' in told) analysis.redo(told.action);
        else analysis.end(atSeconds);
      } else if (!starter || atSeconds > untilSeconds) return analysis;
      else {
        const {
          events,
          end: _,
          listsSkipped: _skipped,
          outputChars: _chars,
          ...status
        }: FrameChanges = changes === null ? {} : JSON.parse(changes);
        Object.assign(starter.status, status);
        analysis.observe(observationOf(starter, atSeconds, events, samples ? nameSamples(samples, series) : undefined));
      }
      watch?.(analysis, atSeconds);
      await giveWay();
      if (signal?.aborted) return analysis;
    }
  }
  return analysis;
}
