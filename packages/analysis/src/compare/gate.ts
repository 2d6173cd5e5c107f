// Whether a run is surely slower than the earlier runs of its name. A rebuilt program or a new directory is normal here.
import {
  CORE_CLASSES,
  format,
  formatCount,
  formatSeconds,
  type Gate,
  type Job,
  type JobSummary,
} from '@scansion/protocol';
import { median, pooledSpread, tQuantile } from '../statistics.ts';
import { sum } from '../sum.ts';
import { NOISE } from './verdict.ts';

const BASELINE = { least: 3, most: 20, trimmedFrom: 5 };
const LEAST_NOISE = { share: 0.01, seconds: 0.05 };
/** The 95th percentile of Student's t, as a share of the 97.5th, is 0.68 to 0.84. This errs towards passing. */
const ONE_SIDED = 0.8;

type Timed = Pick<JobSummary, 'id' | 'totals' | 'labels'>;

const timeOf = ({ totals }: Timed) => totals.wallSeconds;

/** The share by which one more run like these could be slower than their median. */
function noiseOf(runs: readonly Timed[]): number {
  const middle = median(runs.map(timeOf));
  if (runs.length < BASELINE.least) return Math.max(NOISE.share, NOISE.seconds / middle);
  // One odd run, such as the first with a cold cache, must not blind the gate.
  const times = runs.map(timeOf).sort((a, b) => Math.abs(Math.log(a / middle)) - Math.abs(Math.log(b / middle)));
  const { deviation, freedom } = pooledSpread([times.length >= BASELINE.trimmedFrom ? times.slice(0, -1) : times]);
  const share = Math.expm1(ONE_SIDED * tQuantile(freedom) * deviation * Math.sqrt(1 + 1 / runs.length));
  return Math.max(share, LEAST_NOISE.share, LEAST_NOISE.seconds / middle);
}

const isSlower = (run: Timed, seconds: number, noise: number, allowed: number) =>
  timeOf(run) > seconds * (1 + allowed) * (1 + noise);
const startsAnew = ({ labels }: Timed) => labels.baseline === 'new';

/** `earlier` is oldest first. A run that failed the gate is no part of it, so a second slow run fails too. */
export function baselineOf<Run extends Timed>(earlier: readonly Run[], allowed: number): Run[] {
  let kept: Run[] = [];
  for (const run of earlier) {
    if (startsAnew(run)) kept = [];
    const hasFailed = kept.length >= BASELINE.least && isSlower(run, median(kept.map(timeOf)), noiseOf(kept), allowed);
    if (!hasFailed) kept = [...kept, run].slice(-BASELINE.most);
  }
  return kept;
}

export const typicalOf = <Run extends Timed>(runs: readonly Run[]) =>
  runs.toSorted((a, b) => timeOf(a) - timeOf(b))[Math.floor((runs.length - 1) / 2)];

/** The most that any of these grew by. */
function greatestGrowth<Name>(
  names: readonly Name[],
  amountIn: (job: Job, name: Name) => number,
  before: Job,
  after: Job,
) {
  const all = names.map((name) => ({ name, from: amountIn(before, name), to: amountIn(after, name) }));
  return all.filter(({ from, to }) => to > from).sort((a, b) => b.to - b.from - (a.to - a.from))[0];
}

function describeGrowth(before: Job, after: Job): string[] {
  const spent = ({ account }: Job, name: (typeof CORE_CLASSES)[number]) => account.coreSeconds * account.shares[name];
  // The cores that a job never uses are idle for longer whatever grew.
  const busy = greatestGrowth(
    CORE_CLASSES.filter((name) => name !== 'idle'),
    spent,
    before,
    after,
  );
  const isBusier = busy && busy.to - busy.from > (timeOf(after) - timeOf(before)) / 2;
  const ofClass = isBusier ? busy : greatestGrowth(CORE_CLASSES, spent, before, after);
  const timeIn = ({ steps }: Job, name: string) =>
    sum(steps, (step) => (step.name === name ? step.toSeconds - step.fromSeconds : 0));
  const ofStep = greatestGrowth(
    after.steps.map(({ name }) => name),
    timeIn,
    before,
    after,
  );
  return [
    ...(ofClass && before.account.coreSeconds > 0
      ? [
          `The class that grew most is ${ofClass.name}: from ${format(ofClass.from, 'count')} to ${format(ofClass.to, 'count')} core-seconds.`,
        ]
      : []),
    ...(ofStep && before.steps.length > 0
      ? [
          `The step that grew most is ${ofStep.name}: from ${formatSeconds(ofStep.from)} to ${formatSeconds(ofStep.to)}.`,
        ]
      : []),
  ];
}

/** `reference` is the baseline's typical run or, if `isChosen`, the run that a person named. */
export function judgeGate(
  job: Job,
  baseline: readonly Timed[],
  reference: Job | undefined,
  { allowed, isChosen }: { allowed: number; isChosen: boolean },
): Gate {
  const jobs = isChosen && reference ? [reference.id] : baseline.map(({ id }) => id);
  if (!reference || (!isChosen && (startsAnew(job) || baseline.length < BASELINE.least))) {
    const why = startsAnew(job)
      ? 'this run starts a new baseline'
      : `it has ${formatCount(baseline.length, 'earlier run')} on like hosts, and the gate needs ${BASELINE.least}`;
    return {
      outcome: 'too-few-runs',
      ratio: null,
      noise: null,
      jobs,
      headline: { text: `Passed, unjudged: ${why}.`, tone: 'info' },
      notes: [],
    };
  }
  const seconds = isChosen ? timeOf(reference) : median(baseline.map(timeOf));
  const [ratio, noise] = [timeOf(job) / seconds, noiseOf(baseline.length > 0 ? baseline : [reference])];
  const hasFailed = isSlower(job, seconds, noise, allowed);
  const against = isChosen ? `${reference.id}` : `the median of ${formatCount(baseline.length, 'earlier run')}`;
  const text =
    `${hasFailed ? 'Slower' : 'Passed'}: it took ${format(ratio, 'gain')} as long as ${against}, ${formatSeconds(timeOf(job))} against ${formatSeconds(seconds)}. ` +
    `The gate allows ${format(allowed, 'share')}, and ${format(noise, 'share')} for noise.`;
  return {
    outcome: hasFailed ? 'slower' : 'passed',
    ratio,
    noise,
    jobs,
    headline: { text, tone: hasFailed ? 'warning' : 'info' },
    notes: hasFailed ? describeGrowth(reference, job) : [],
  };
}
