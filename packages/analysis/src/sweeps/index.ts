// What the runs of a sweep show.
import {
  format,
  formatCount,
  formatInterval,
  formatValues,
  isActive,
  type JobSummary,
  lastingLabelsOf,
  SWEEP_LABELS,
  type Sweep,
  type SweepSetting,
} from '@scansion/protocol';
import { median, pooledSpread, tQuantile } from '../statistics.ts';
import { sum } from '../sum.ts';
import { scalingOf } from './scaling.ts';

/** A setting is dropped after this many runs, if it is surely this much slower than the best. */
const DROPPED = { afterRuns: 3, slowdown: 1.1 };
/** A setting with more cores must lower the index by this much to be the more economical. */
const LEAST_SAVING = 1.05;
/** Of a run that Ctrl-C ended. */
const INTERRUPTED = 130;

const placeOf = ({ labels }: JobSummary) => (labels[SWEEP_LABELS.setting] ?? '').split('/').map(Number);
const timesOf = (runs: readonly JobSummary[]) =>
  runs.flatMap(({ state, totals }) => (state === 'succeeded' && totals.wallSeconds > 0 ? totals.wallSeconds : []));

export function sweptValuesOf({ labels }: JobSummary): Record<string, string> {
  const own = Object.entries(labels).filter(([key]) => key.startsWith(SWEEP_LABELS.value));
  return Object.fromEntries(own.map(([key, value]) => [key.slice(SWEEP_LABELS.value.length), value]));
}

function groupsOf(runs: readonly JobSummary[]): [number, JobSummary[]][] {
  const groups = new Map<number, JobSummary[]>();
  for (const run of runs) {
    const [number] = placeOf(run);
    if (number && !groups.get(number)?.push(run)) groups.set(number, [run]);
  }
  return [...groups].sort(([a], [b]) => a - b);
}

function settingsOf(runs: readonly JobSummary[], host: string): SweepSetting[] {
  const groups = groupsOf(runs).map(([number, all]) => {
    const here = all.filter((run) => run.host === host);
    return { number, all, here, times: timesOf(here) };
  });
  const timed = groups.filter(({ times }) => times.length > 0);
  const { deviation, freedom } = pooledSpread(timed.map(({ times }) => times));
  /** The factor within which the ratio of two settings is known. */
  const marginOf = (a: number[], b: number[]) =>
    a === b ? 1 : Math.exp(tQuantile(freedom) * deviation * Math.sqrt(1 / a.length + 1 / b.length));
  const first = timed[0]?.times ?? [];
  const fastest = timed.toSorted((a, b) => median(a.times) - median(b.times))[0]?.times ?? [];
  return groups.map(({ number, all, here, times }) => {
    const [seconds, gain, margin] = [median(times), median(first) / median(times), marginOf(first, times)];
    const isSlow = times.length === 0 || seconds / median(fastest) / marginOf(fastest, times) > DROPPED.slowdown;
    const good = here.filter(({ state }) => state === 'succeeded');
    return {
      number,
      values: sweptValuesOf(all[0] as JobSummary),
      jobs: all.map(({ id }) => id),
      failures: all.filter(({ state }) => state === 'failed').length,
      medianSeconds: seconds || null,
      gain: gain || null,
      low: gain / margin || null,
      high: gain * margin || null,
      cores: times.length > 0 ? sum(good, ({ totals }) => totals.cpuSeconds) / sum(times, Number) : null,
      isDropped:
        all.length >= DROPPED.afterRuns && all.length < Number(all.at(-1)?.labels[SWEEP_LABELS.runs]) && isSlow,
    };
  });
}

function economicalOf(timed: readonly SweepSetting[]): SweepSetting | null {
  const coresOf = ({ cores }: SweepSetting) => Math.max(1, cores ?? 1);
  const indexOf = (setting: SweepSetting) => coresOf(setting) * (setting.medianSeconds ?? 0) ** 2;
  const least = Math.min(...timed.map(indexOf));
  return timed.find((setting) => indexOf(setting) <= LEAST_SAVING * least) ?? null;
}

function headlineOf({ settings, best, doneRuns, plannedRuns }: Omit<Sweep, 'headline'>): Sweep['headline'] {
  const progress = doneRuns < plannedRuns ? `${doneRuns} of ${plannedRuns} runs are done.` : '';
  const first = settings.find(({ gain }) => gain !== null);
  if (!best || !first)
    return doneRuns > 0
      ? { text: `Every run has failed. ${progress}`.trim(), tone: 'critical' }
      : { text: progress || 'No run has ended.', tone: 'info' };
  const interval = formatInterval(best);
  const isSure = (best.low ?? 0) > 1;
  const doubt = isSure ? '' : interval ? ' That is within the noise.' : ' With one run of each, the noise is unknown.';
  const verdict =
    best === first
      ? `No setting is faster than the first, ${formatValues(first.values)}.`
      : `${formatValues(best.values)} is the fastest: ${format(best.gain, 'gain')} as fast as ${formatValues(first.values)}${interval && ` (${interval})`}.${doubt}`;
  return {
    text: `${verdict} ${progress}`.trim(),
    redactedText: `A sweep of ${formatCount(settings.length, 'setting')}. ${progress}`.trim(),
    tone: isSure && !progress ? 'good' : 'info',
  };
}

/** `all` is oldest first, and has at least one run. */
export function summariseSweep(id: string, all: readonly JobSummary[]): Sweep {
  const latest = all.at(-1) as JobSummary;
  const runs = all.filter(
    ({ state, exitCode }) => state === 'succeeded' || (state === 'failed' && exitCode !== INTERRUPTED),
  );
  const host = runs.find(({ state }) => state === 'succeeded')?.host ?? '';
  const settings = settingsOf(runs, host);
  const timed = settings.filter(({ gain }) => gain !== null);
  const best = timed.toSorted((a, b) => (b.gain ?? 0) - (a.gain ?? 0))[0] ?? null;
  const [runsEach, count = 0] = [Number(latest.labels[SWEEP_LABELS.runs]) || 0, placeOf(latest)[1]];
  const left =
    sum(settings, ({ jobs, isDropped }) => (isDropped ? 0 : Math.max(0, runsEach - jobs.length))) +
    Math.max(0, count - settings.length) * runsEach;
  const sweep = {
    id,
    name: latest.name,
    names: Object.keys(sweptValuesOf(latest)),
    settings,
    best,
    economical: economicalOf(timed),
    scaling: best && scalingOf(settings, best),
    doneRuns: runs.length,
    plannedRuns: runs.length + (left || 0),
    running: all.findLast(isActive)?.id ?? null,
    host,
  };
  return { ...sweep, headline: headlineOf(sweep) };
}

/** A sweep as one row of the job list. It has its latest run's id and command. */
export function rowOfSweep(id: string, all: readonly JobSummary[]): JobSummary | undefined {
  const [first, latest] = [all[0], all.at(-1)];
  if (!first || !latest) return undefined;
  const { headline, best } = summariseSweep(id, all);
  const peaks = all.flatMap(({ totals }) => totals.peakMemoryBytes ?? []);
  return {
    ...latest,
    ...(best && !isActive(latest) && { state: 'succeeded', exitCode: 0 }),
    sweep: id,
    labels: { ...lastingLabelsOf(latest.labels), [SWEEP_LABELS.id]: id },
    startedAt: first.startedAt,
    headline,
    totals: {
      wallSeconds: sum(all, ({ totals }) => totals.wallSeconds),
      cpuSeconds: sum(all, ({ totals }) => totals.cpuSeconds),
      peakMemoryBytes: peaks.length > 0 ? Math.max(...peaks) : null,
    },
  };
}
