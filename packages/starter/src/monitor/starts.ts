// What starting processes costs a job whose tasks are too brief to be looked into.

import { readHostForks } from '@scansion/procfs';
import { sum } from '../sum.ts';
import type { Interval, Meter, Sweep, ValuesByFocus } from './meter.ts';
import type { WatchedProcess } from './watched-process.ts';

/** The CPU time from a fork to a program's first own work, and of its exit, with no imports. */
const START_SECONDS: [program: RegExp, seconds: number][] = [
  [/^(python|pypy)/, 0.015],
  [/^(node|ruby|php)/, 0.04],
  [/^java$/, 0.06],
  [/^R(script)?$/, 0.15],
  [/./, 0.002],
];
/** The most of a parent's own time that is put down to each start. GNU parallel takes about this. */
const PARENT_SECONDS = 0.005;
const LEAST_STARTS_PER_SECOND = 2;
const BRIEF_SECONDS = 1;

const coresOf = ({ shares }: WatchedProcess) => shares.running ?? 0;
const turnsOf = ({ threads }: WatchedProcess) =>
  threads.all.reduce((total, { turnsPerSecond }) => total + turnsPerSecond, 0);

export class StartMeter implements Meter {
  readonly #sampledShare: () => number;
  #awake: WatchedProcess[] = [];
  #forks = readHostForks();
  /** The mean over the brief processes that were lately seen. */
  #startSeconds: number | undefined;

  /** It gives the share of the samples that found an interpreter starting. */
  constructor(sampledShare: () => number) {
    this.#sampledShare = sampledShare;
  }

  look({ alive }: Sweep): void {
    this.#awake = alive.filter(({ restedSweeps }) => restedSweeps === 0);
    for (const { stat, ageSeconds, isParent, parent } of this.#awake) {
      if (ageSeconds > BRIEF_SECONDS || stat.forkedOnly || isParent || !parent?.stat.hasReaped) continue;
      const seconds = START_SECONDS.find(([program]) => program.test(stat.name))?.[1] ?? 0;
      this.#startSeconds = (3 * (this.#startSeconds ?? seconds) + seconds) / 4;
    }
  }

  take({ seconds, jobCores }: Interval): ValuesByFocus {
    const parents = this.#awake
      .filter(({ collectedGain }) => collectedGain.faults > 0)
      .sort((a, b) => turnsOf(b) - turnsOf(a));
    const [before, [parent]] = [this.#forks, parents];
    // The count is the whole host's, and its file is long on a large one.
    this.#forks = parent ? readHostForks() : undefined;
    if (!parent || before === undefined || this.#forks === undefined) return [];
    // A parent sleeps at least once for each child, which bounds the count where others fork too.
    const starts = Math.min((this.#forks - before) / seconds, sum(parents, turnsOf));
    if (starts < LEAST_STARTS_PER_SECOND) return [];
    const lasting = this.#awake.filter((each) => each.ageSeconds > BRIEF_SECONDS || parents.includes(each));
    const briefCores = Math.max(0, jobCores - sum(lasting, coresOf));
    const leastCores = starts * (this.#startSeconds ?? START_SECONDS.at(-1)?.[1] ?? 0);
    const ofChildren = Math.min(briefCores, Math.max(leastCores, briefCores * this.#sampledShare()));
    const ofParents = Math.min(sum(parents, coresOf), starts * PARENT_SECONDS);
    parent.meter({ 'processes.startsPerSecond': starts, 'runtime.startCores': ofChildren + ofParents });
    return [];
  }
}
