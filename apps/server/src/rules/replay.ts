// Tells a fresh analysis all that a recorded job's was told. The job's own actions are made again as they were.
import { JobAnalysis, type Policy } from '@scansion/analysis';
import { type FrameChanges, observationOf, SERVER_KEY, type ServerChanges } from '../jobs/recording.ts';
import type { Reader } from '../store/database.ts';
import { readJob } from '../store/read-jobs.ts';
import { readRecording } from '../store/read-recording.ts';
import type { JobHead, Starter } from '../store/records.ts';
import { takingTurns } from '../turns.ts';

/** Rules read the whole job, its pattern and its regions, and no program or process. */
const isForRules = (focus: string) => /^\/(Machine\/[^/]*$|Pattern\/|Code\/)/.test(focus);

export interface ReplayOptions {
  untilSeconds?: number | undefined;
  /** Called after each frame. */
  watch?(analysis: JobAnalysis, atSeconds: number): void;
  signal?: AbortSignal | undefined;
}

export async function replayJob(reader: Reader, head: JobHead, policy: Policy, options: ReplayOptions = {}) {
  const { untilSeconds = Infinity, watch, signal } = options;
  const { record } = await readJob(reader, head);
  const starters = record.starters.map((starter): Starter => ({ ...starter, status: {} }));
  const analysis = new JobAnalysis(policy);
  const giveWay = takingTurns();
  for await (const page of readRecording(reader, head.key, policy.isRulesOnly ? isForRules : () => true)) {
    for (const { starterKey, atSeconds, changes, takeSamples } of page) {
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
          ...status
        }: FrameChanges = changes === null ? {} : JSON.parse(changes);
        Object.assign(starter.status, status);
        analysis.observe(observationOf(starter, atSeconds, events, takeSamples()));
      }
      watch?.(analysis, atSeconds);
      await giveWay();
      if (signal?.aborted) return analysis;
    }
  }
  return analysis;
}
