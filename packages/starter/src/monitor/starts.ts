// What starting processes costs a job whose tasks are too brief to be looked into.

import { readHostForks } from '@scansion/procfs';
import { sum } from '../sum.ts';
import type { Interval, Meter, Sweep, ValuesByFocus } from './meter.ts';
import type { WatchedProcess } from './watched-process.ts';

/**
 * A start is the first touch of a program's pages. It takes about this much CPU time for each fault, and for each byte of code
 * that it touches. The lesser counts, since a task may also fault on its data, or reach more code as it works.
 */
const START_SECONDS = { perFault: 12e-6, perCodeByte: 2e-3 / 2 ** 20, ofAnyProgram: 1e-3 };
/** These read their libraries, where others map them, and take this long with no imports. */
const INTERPRETER_SECONDS: [program: RegExp, seconds: number][] = [
  [/^(python|pypy)/, 0.015],
  [/^ruby/, 0.04],
  [/^R(script)?$/, 0.15],
];
const MOST_SIGHTINGS = 8;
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
  /** The brief processes that were lately seen. */
  #sightings: { codeBytes: number; leastSeconds: number }[] = [];
  #lookSeconds = 1;

  /** It gives the share of the samples that found an interpreter starting. */
  constructor(sampledShare: () => number) {
    this.#sampledShare = sampledShare;
  }

  look({ alive, seconds }: Sweep): void {
    this.#lookSeconds = seconds;
    this.#awake = alive.filter(({ restedSweeps }) => restedSweeps === 0);
    for (const { stat, ageSeconds, isParent, parent, memory } of this.#awake) {
      if (ageSeconds > BRIEF_SECONDS || stat.forkedOnly || isParent || !parent?.stat.hasReaped) continue;
      const leastSeconds = INTERPRETER_SECONDS.find(([program]) => program.test(stat.name))?.[1] ?? 0;
      this.#sightings = [...this.#sightings, { codeBytes: memory?.fileBytes ?? 0, leastSeconds }].slice(
        -MOST_SIGHTINGS,
      );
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
    const faultsPerSecond = sum(parents, ({ collectedGain }) => collectedGain.faults) / this.#lookSeconds;
    const leastCores = starts * this.#secondsEach(faultsPerSecond / starts);
    const ofChildren = Math.min(briefCores, Math.max(leastCores, briefCores * this.#sampledShare()));
    const ofParents = Math.min(sum(parents, coresOf), starts * PARENT_SECONDS);
    parent.meter({ 'processes.startsPerSecond': starts, 'runtime.startCores': ofChildren + ofParents });
    return [];
  }

  #secondsEach(faults: number): number {
    const { perFault, perCodeByte, ofAnyProgram } = START_SECONDS;
    const seen = this.#sightings;
    // Most are seen before they have touched all their code.
    const codeBytes = Math.max(0, ...seen.map((each) => each.codeBytes));
    const touching = Math.min(faults * perFault, codeBytes * perCodeByte);
    return Math.max(ofAnyProgram + touching, sum(seen, (each) => each.leastSeconds) / (seen.length || 1));
  }
}
