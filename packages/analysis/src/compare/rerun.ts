// What a rerun gained over the run that it repeats.
import { isActive, type JobSummary, RERUN_LABELS, type Rerun } from '@scansion/protocol';
import { isWithinNoise } from './verdict.ts';

/** A second `make` has nothing to build, and a filter may have no input. A gain far past what was expected is likelier that. */
const TOO_GOOD = { timesPredicted: 4, unpredicted: 20, upToPredicted: 10 };

function isTooGood(gain: number, predicted: number | null): boolean {
  if (predicted === null) return gain > TOO_GOOD.unpredicted;
  return predicted < TOO_GOOD.upToPredicted && gain > TOO_GOOD.timesPredicted * predicted;
}

export function judgeRerun(before: JobSummary, after: JobSummary): Rerun {
  const [secondsBefore, secondsAfter] = [before.totals.wallSeconds, after.totals.wallSeconds];
  const isWhole = before.state === 'succeeded' && after.state === 'succeeded' && secondsAfter > 0;
  const direction = secondsAfter < secondsBefore ? 'helped' : 'hurt';
  const change = isWithinNoise(secondsBefore, secondsAfter) ? 'no-change' : direction;
  const predictedGain = Number(after.labels[RERUN_LABELS.predictedGain]) || null;
  const gain = isWhole ? secondsBefore / secondsAfter : null;
  return {
    before: before.id,
    after: after.id,
    rule: after.labels[RERUN_LABELS.rule] ?? null,
    predictedGain,
    gain,
    verdict: isActive(after) ? 'pending' : gain === null || isTooGood(gain, predictedGain) ? 'inconclusive' : change,
    command: after.command,
  };
}
