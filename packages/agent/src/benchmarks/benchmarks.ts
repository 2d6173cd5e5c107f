// Runs what the server's plan asks for and the cache lacks, one at a time, while the host has nothing else to do.
import { join } from 'node:path';
import { LIMITS, MICRO_BENCHMARKS } from '@scansion/protocol';
import type { BenchmarkPlan, BenchmarkReport, BenchmarkResult } from '@scansion/protocol/schemas';
import { loadJson, saveJson } from '../durable.ts';
import { applicationTask, type Task } from './task.ts';
import { type TrialOptions, tryBenchmark } from './trial.ts';

/** The pause after a try that came to nothing, which doubles while that goes on. */
const PAUSE_MS = { least: 1000, most: 30_000 };
/** The average lags. A last sample above this is reason enough not to begin. */
const MOST_LOAD_TO_BEGIN = 0.5;

export interface BenchmarksOptions extends TrialOptions {
  stateDirectory: string;
  /** Results hold only for the CPUs that they were measured on. */
  hardware: string;
  isFree(): boolean;
}

interface Wanted extends Pick<BenchmarkResult, 'name' | 'level' | 'round'> {
  task: Task;
  /** A result for another command of the same name says nothing of this one. */
  key: string;
}

interface Cache {
  hardware: string;
  results: Record<string, BenchmarkResult>;
}

function listWanted({ microRound, applications }: BenchmarkPlan, stateDirectory: string): Wanted[] {
  const micro = MICRO_BENCHMARKS.map((name): Wanted => {
    const task: Task = name === 'disk' ? { kind: name, directory: stateDirectory } : { kind: name };
    return { name, level: 'micro', round: microRound, task, key: name };
  });
  const registered = applications.map(({ name, round, command, directory }): Wanted => {
    const key = JSON.stringify([name, command, directory]);
    return { name, level: 'application', round, task: applicationTask({ command, directory }), key };
  });
  return [...micro, ...registered];
}

export class Benchmarks {
  readonly #options: BenchmarksOptions;
  readonly #path: string;
  #results: Map<string, BenchmarkResult>;
  #wanted: Wanted[] = [];
  #current: { wanted: Wanted; aborter: AbortController; hasTurn: boolean } | undefined;
  #lastLoad = 0;
  #pauseMs = PAUSE_MS.least;
  #notBeforeMs = 0;

  constructor(options: BenchmarksOptions) {
    this.#options = options;
    this.#path = join(options.stateDirectory, 'benchmarks.json');
    const cache = loadJson<Cache>(this.#path);
    this.#results = new Map(cache?.hardware === options.hardware ? Object.entries(cache.results) : []);
  }

  /** An earlier round's result stands until the new one is in. */
  get report(): BenchmarkReport {
    const running = this.#current?.hasTurn ? this.#current.wanted : undefined;
    const due = this.#due().filter(({ key }) => key !== running?.key);
    return { results: [...this.#results.values()], running: running?.name ?? null, due: due.map(({ name }) => name) };
  }

  follow(plan: BenchmarkPlan): void {
    this.#wanted = listWanted(plan, this.#options.stateDirectory);
    const isWanted = (key: string | undefined) => this.#wanted.some((wanted) => wanted.key === key);
    const kept = [...this.#results].filter(([key]) => isWanted(key));
    if (kept.length < this.#results.size) this.#keep(new Map(kept));
    if (!isWanted(this.#current?.wanted.key)) this.abort();
    this.publish();
    this.#advance();
  }

  /** Call with each sample of the owner's load. */
  look(load: number): void {
    this.#lastLoad = load;
    if (this.#options.isFree()) this.#advance();
    else this.abort();
  }

  abort(): void {
    this.#current?.aborter.abort();
  }

  stop(): void {
    this.#notBeforeMs = Infinity;
    this.abort();
  }

  publish(): void {
    this.#options.socket()?.emit('benchmarks', this.report);
  }

  #due(): Wanted[] {
    return this.#wanted.filter(({ key, round }) => this.#results.get(key)?.round !== round);
  }

  #advance(): void {
    const { isFree, socket } = this.#options;
    if (this.#current || !isFree() || this.#lastLoad > MOST_LOAD_TO_BEGIN) return;
    const next = this.#due().find(({ task }) => task.kind !== 'link' || socket());
    if (next && performance.now() >= this.#notBeforeMs) void this.#try(next);
  }

  async #try(wanted: Wanted): Promise<void> {
    const { name, level, round, task, key } = wanted;
    const current = { wanted, aborter: new AbortController(), hasTurn: false };
    this.#current = current;
    const onTurn = () => {
      current.hasTurn = true;
      this.publish();
    };
    // It throws if the link is lost, which says nothing of the host.
    const outcome = await tryBenchmark(task, this.#options, current.aborter.signal, onTurn).catch(() => undefined);
    this.#current = undefined;
    if (outcome && !current.aborter.signal.aborted) {
      const note = outcome.note?.slice(0, LIMITS.textLength) ?? null;
      this.#keep(this.#results.set(key, { name, level, round, score: outcome.score, note }));
      this.#pauseMs = PAUSE_MS.least;
    } else {
      // Agents in containers on one machine share no lock, and would else disturb each other at every try.
      this.#notBeforeMs = Math.max(this.#notBeforeMs, performance.now() + this.#pauseMs * (0.5 + Math.random()));
      this.#pauseMs = Math.min(PAUSE_MS.most, 2 * this.#pauseMs);
      // One that can never finish undisturbed must not keep the others waiting.
      this.#wanted.sort((a, b) => Number(a.key === key) - Number(b.key === key));
    }
    this.publish();
    this.#advance();
  }

  #keep(results: Map<string, BenchmarkResult>): void {
    this.#results = results;
    try {
      saveJson(this.#path, { hardware: this.#options.hardware, results: Object.fromEntries(results) } satisfies Cache);
    } catch {
      // With a full disk the results still serve until the agent stops, and are measured again after that.
    }
  }
}
