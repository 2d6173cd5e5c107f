import { type Account, CORE_CLASSES, format, type Step } from '@scansion/protocol';

const LEAST_SHARE = 0.02;
const MOST_STEPS = 4;

/** The classes, the largest first. Empty for a run that has no account. */
export function describeAccount({ coreSeconds, shares }: Account): string {
  const shown = CORE_CLASSES.filter((name) => coreSeconds > 0 && shares[name] >= LEAST_SHARE).sort(
    (a, b) => shares[b] - shares[a],
  );
  return shown.map((name) => `${format(shares[name], 'share')} ${name}`).join(', ');
}

/** The longest first. Empty for a run of one step. */
export function describeSteps(steps: readonly Step[]): string {
  const timed = steps.map(({ name, fromSeconds, toSeconds }) => ({ name, seconds: toSeconds - fromSeconds }));
  const longest = timed.sort((a, b) => b.seconds - a.seconds).slice(0, MOST_STEPS);
  return steps.length > 1 ? longest.map(({ name, seconds }) => `${name} ${format(seconds, 'seconds')}`).join(', ') : '';
}
