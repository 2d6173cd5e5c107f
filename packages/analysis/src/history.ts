// One starter's recent samples. Nothing looks further back than REPLAY_SECONDS, so replaying that much restores it.
import {
  codeFocus,
  FARM_FOCUS,
  focusLabel,
  hostFocus,
  type Metric,
  type MetricValues,
  patternFocus,
  type Samples,
} from '@scansion/protocol';
import type { SampleFrame } from './inputs.ts';
import { type Reading, secondsOf, windowOf } from './reading.ts';

/** How many seconds of stored samples a restored analysis needs. */
export const REPLAY_SECONDS = 120;
const MAX_READINGS = 2 * REPLAY_SECONDS;
/** Only a trial of long tasks looks further back than this, and readings are most of a server's memory. */
const BRIEF = { keptSeconds: 25, taskSeconds: 1.5 };
const MAX_GAP_SECONDS = 2;
/** The search reads every focus, but only this many samples. */
export const WHOLE_SAMPLES = 3;
/** A frame is dated a moment after the end of its sample. */
const JITTER_SECONDS = 0.02;

const [MACHINE, PATTERN, CODE] = [hostFocus(''), patternFocus(''), codeFocus('')];

type Parts = Pick<Reading, 'stages' | 'usefulShares' | 'coreWaitShares' | 'regions'>;
/** Shared, since a server holds many readings for each of its jobs. */
const NO_PARTS: Parts = { stages: {}, usefulShares: {}, regions: new Map() };

function partsOf(samples: Samples): Parts {
  let parts = NO_PARTS;
  for (const focus in samples) {
    if (focus.startsWith(MACHINE) || focus === FARM_FOCUS) continue;
    if (parts === NO_PARTS) parts = { stages: {}, usefulShares: {}, regions: new Map() };
    const values = samples[focus] as MetricValues;
    if (focus.startsWith(CODE)) parts.regions.set(focusLabel(focus), values);
    if (!focus.startsWith(PATTERN)) continue;
    const usefulShare = values['mpi.usefulShare'];
    if (usefulShare !== undefined) {
      const [cores = 0, waiting] = [values['cpu.cores'], values['cpu.waitingThreads']];
      parts.usefulShares[focus] = usefulShare;
      parts.coreWaitShares ??= {};
      // A rank that mostly sleeps loses little, however long it queues when it wakes.
      if (waiting !== undefined) parts.coreWaitShares[focus] = waiting / Math.max(1, cores + waiting);
    }
    if (values['farm.workers'] !== undefined) parts.stages[focus] = values;
  }
  return parts;
}

/** Whether the same farm ran at the same setting, with no pause or gap, from one reading to the next. */
function continues(earlier: Reading, later: Reading): boolean {
  const same = (metric: Metric) => earlier.values[metric] === later.values[metric];
  const adjoins = later.fromSeconds - earlier.toSeconds <= MAX_GAP_SECONDS;
  return adjoins && !later.values['job.paused'] && same('farm.generation') && same('farm.workers');
}

interface Settled {
  turnedSeconds: number;
  steady: Reading[];
  window: Reading[];
}

export class History {
  readonly #turnedSeconds: () => number;
  #readings: Reading[] = [];
  #samples: Samples[] = [];
  /** How many of the latest readings each continue the one before. */
  #alike = 0;
  #known: Settled | undefined;
  /** CPU seconds for each sample of the last two minutes, and its end. */
  readonly #spent = { search: [] as number[], job: [] as number[], ends: [] as number[] };
  /** When a farm's tasks last took long. */
  #slowSeconds = -Infinity;

  /** `turnedSeconds` gives the time of the last change of any knob, which samples do not show. */
  constructor(turnedSeconds: () => number) {
    this.#turnedSeconds = turnedSeconds;
  }

  /** False if the frame has no sample of the job, or none newer than the last. */
  add({ host, atSeconds, samples }: SampleFrame): boolean {
    const job: MetricValues | undefined = samples?.[hostFocus(host)];
    const seconds = job?.['sample.seconds'] ?? 0;
    if (!(seconds > 0) || atSeconds <= (this.latest?.toSeconds ?? 0)) return false;
    const values = { ...job, ...samples?.[FARM_FOCUS] };
    const isAfterGap = atSeconds - seconds - (this.latest?.toSeconds ?? 0) > MAX_GAP_SECONDS;
    const earlier = isAfterGap ? [] : this.#samples;
    this.#samples = job?.['job.paused'] ? [] : [...earlier, samples ?? {}].slice(-WHOLE_SAMPLES);
    const { stages, usefulShares, coreWaitShares, regions } = partsOf(samples ?? {});
    const fromSeconds = atSeconds - seconds;
    const reading = { fromSeconds, toSeconds: atSeconds, values, stages, usefulShares, coreWaitShares, regions };
    this.#alike = this.latest && continues(this.latest, reading) ? this.#alike + 1 : 0;
    this.#known = undefined;
    this.#keep(reading);
    return true;
  }

  #keep(reading: Reading): void {
    const [readings, { search, job, ends }] = [this.#readings, this.#spent];
    const cpuSecondsOf = (cores: number) => Math.min(cores * secondsOf(reading), 1e6);
    readings.push(reading);
    search.push(cpuSecondsOf(Math.max(0, reading.values['search.cores'] ?? 0)));
    job.push(cpuSecondsOf(Math.max(1, reading.values['cpu.cores'] ?? 0)));
    ends.push(reading.toSeconds);
    while (ends.length > MAX_READINGS || (ends[0] ?? Infinity) <= reading.toSeconds - REPLAY_SECONDS + 1) {
      for (const list of [ends, search, job]) list.shift();
    }
    const { 'farm.tasksPerSecond': tasks = Infinity, 'farm.busyWorkers': busy = 0 } = reading.values;
    if (busy > tasks * BRIEF.taskSeconds) this.#slowSeconds = reading.toSeconds;
    const fromSeconds =
      reading.toSeconds -
      (reading.toSeconds - this.#slowSeconds < BRIEF.keptSeconds ? REPLAY_SECONDS : BRIEF.keptSeconds);
    while (readings.length > ends.length || (readings[0]?.toSeconds ?? Infinity) < fromSeconds) readings.shift();
  }

  /** The CPU time of the search, and that of the job or of one core if the job uses less, over two minutes. */
  get spentSeconds(): { search: number; job: number } {
    const total = (seconds: number[]) => seconds.reduce((sum, one) => sum + one, 0);
    return { search: total(this.#spent.search), job: total(this.#spent.job) };
  }

  /** The last few samples, with all their foci, since any pause or gap. */
  get lastSamples(): readonly Samples[] {
    return this.#samples;
  }

  get latest(): Reading | undefined {
    return this.#readings.at(-1);
  }

  /** The readings since the last change of farm or setting. The one that holds the change is a mixture, and left out. */
  get steady(): readonly Reading[] {
    return this.#settled.steady;
  }

  /** What rules see. Empty just after a change. */
  get window(): readonly Reading[] {
    return this.#settled.window;
  }

  get #settled(): Settled {
    const turnedSeconds = this.#turnedSeconds() - JITTER_SECONDS;
    if (this.#known?.turnedSeconds === turnedSeconds) return this.#known;
    // The oldest reading has nothing before it to show that it is no mixture.
    const first = Math.max(1, this.#readings.length - this.#alike);
    const steady = this.#readings.slice(first);
    while ((steady[0]?.fromSeconds ?? Infinity) < turnedSeconds) steady.shift();
    this.#known = { turnedSeconds, steady, window: windowOf(steady) };
    return this.#known;
  }

  /** The last few seconds, whatever changed in them. */
  get recent(): Reading[] {
    return windowOf(this.#readings);
  }
}
