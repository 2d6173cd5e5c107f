// What a rerun gained over the run that it repeats.
import { isActive, type JobSummary, RERUN_LABELS, type Rerun } from '@scansion/protocol';
import { isWithinNoise } from './verdict.ts';

/** A second `make` has nothing to build, and a filter may have no input. A gain far past what was expected is likelier that. */
const TOO_GOOD = { timesPredicted: 4, unpredicted: 20, upToPredicted: 10 };

/** Two like runs on a shared machine can be this far apart. So a lesser gain counts only if the loss has gone too. */
const WANDERING = 1.35;

function isTooGood(gain: number, predicted: number | null): boolean {
  if (predicted === null) return gain > TOO_GOOD.unpredicted;
  return predicted < TOO_GOOD.upToPredicted && gain > TOO_GOOD.timesPredicted * predicted;
}

export function judgeRerun(before: JobSummary, after: JobSummary): Rerun {
  const [secondsBefore, secondsAfter] = [before.totals.wallSeconds, after.totals.wallSeconds];
  const isWhole = before.state === 'succeeded' && after.state === 'succeeded' && secondsAfter > 0;
  const direction = secondsAfter < secondsBefore ? 'helped' : 'hurt';
  const rule = after.labels[RERUN_LABELS.rule] ?? null;
  const isLossLeft =
    rule !== null && before.headline.finding !== undefined && after.headline.finding?.id === before.headline.finding.id;
  const isUnsure = isLossLeft && Math.abs(Math.log(secondsBefore / secondsAfter)) < Math.log(WANDERING);
  const change = isUnsure || isWithinNoise(secondsBefore, secondsAfter) ? 'no-change' : direction;
  const predictedGain = Number(after.labels[RERUN_LABELS.predictedGain]) || null;
  const gain = isWhole ? secondsBefore / secondsAfter : null;
  return {
    before: before.id,
    after: after.id,
    rule,
    isLossLeft,
    predictedGain,
    gain,
    verdict: isActive(after) ? 'pending' : gain === null || isTooGood(gain, predictedGain) ? 'inconclusive' : change,
    command: after.command,
  };
}
