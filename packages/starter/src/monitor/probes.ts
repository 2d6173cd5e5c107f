// The finer metrics. They are on only while the search asks for them, and their cost is measured.
import { readStat, readWait, type Wait } from '@scansion/procfs';
import {
  LIMITS,
  type MetricValues,
  maskText,
  type Probe,
  processFocus,
  syncFocus,
  threadFocus,
} from '@scansion/protocol';
import { metered } from '../process/own-cpu.ts';
import type { Meter, Sweep, ValuesByFocus, WatchedJob } from './meter.ts';
import { cpuValuesOf } from './tally.ts';
import type { WatchedProcess } from './watched-process.ts';

/** A server that has gone cannot switch a probe off. One that is there asks again. */
const LEASE_MS = 30_000;
/** Not a round number, which could keep step with the job's own timers. */
const PEEK_MS = 83;
const MOST_THREADS = 8;
const MOST_OBJECTS = 4;
/** Threads and files may come and go without end. */
const MOST_FOCI = 200;
const PATH_LENGTH = 60;

type Held = Pick<MetricValues, 'wait.sync' | 'wait.io'>;

function nameOf(wait: Wait): string {
  if (wait.on !== 'descriptor') return `${wait.on} ${wait.address}`;
  if (wait.target.startsWith('pipe:')) return 'a pipe';
  if (wait.target.startsWith('socket:')) return 'a socket';
  return wait.target.length > PATH_LENGTH ? `…${wait.target.slice(-PATH_LENGTH)}` : wait.target;
}

function threadValues(hostName: string, { stat, program, threads, holdups }: WatchedProcess): [string, MetricValues][] {
  const parent = processFocus(hostName, program, stat.pid);
  const weighed = threads.all.map((thread) => ({
    thread,
    active:
      thread.running + thread.waiting + (holdups.has(thread) && holdups.get(thread) !== 'unknown' ? thread.blocked : 0),
  }));
  const most = weighed.filter(({ active }) => active > 0.01).sort((a, b) => b.active - a.active);
  return most.slice(0, MOST_THREADS).map(({ thread }) => [
    threadFocus(parent, maskText(readStat(stat.pid, thread.id)?.name ?? program), thread.id),
    {
      ...cpuValuesOf(thread),
      'wait.sync': holdups.get(thread) === 'sync' ? thread.blocked : 0,
      'wait.io': holdups.get(thread) === 'io' ? thread.blocked : 0,
    },
  ]);
}

export class Probes implements Meter {
  readonly #job: WatchedJob;
  #processes: WatchedProcess[] = [];
  readonly #foci = new Set<string>();
  #on: Probe[] = [];
  #lease: NodeJS.Timeout | undefined;
  #peeking: NodeJS.Timeout | undefined;
  #sightings = new Map<string, Held>();
  #peeks = 0;
  #costSeconds = 0;

  constructor(job: WatchedJob) {
    this.#job = job;
    job.channel.on('request.probes', (probes) => this.#request(probes as Probe[]));
  }

  look({ alive }: Sweep): void {
    this.#processes = alive;
  }

  #request(probes: Probe[]): void {
    this.close();
    this.#on = probes.slice(0, LIMITS.probes);
    this.#job.channel.put('probes', this.#on);
    if (probes.length > 0) this.#lease = setTimeout(() => this.#request([]), LEASE_MS);
    if (probes.some(({ kind }) => kind === 'waits')) {
      this.#peeking = setInterval(() => this.#charged(() => this.#peek()), PEEK_MS);
    }
  }

  take(): ValuesByFocus {
    if (this.#on.length === 0 && this.#peeks === 0) return [];
    const ofThreads = this.#charged(() =>
      this.#probed('threads').flatMap((one) => threadValues(this.#job.hostName, one)),
    );
    return [...ofThreads, ...this.#takeSightings()].filter(([focus]) => this.#hasRoomFor(focus));
  }

  takeCostSeconds(): number {
    const costSeconds = this.#costSeconds;
    this.#costSeconds = 0;
    return costSeconds;
  }

  close(): void {
    clearTimeout(this.#lease);
    clearInterval(this.#peeking);
  }

  #probed(kind: Probe['kind']): WatchedProcess[] {
    return this.#processes.filter(({ stat }) => this.#on.some((one) => one.kind === kind && one.pid === stat.pid));
  }

  #peek(): void {
    this.#peeks++;
    for (const { stat, holdups } of this.#probed('waits')) {
      const peeked = [...holdups].slice(0, MOST_THREADS);
      for (const [thread, holdup] of peeked) {
        const wait = readWait(stat.pid, thread.id);
        if (!wait || holdup === 'unknown' || (holdup === 'io' && wait.on !== 'descriptor')) continue;
        const [name, metric] = [nameOf(wait), `wait.${holdup}` as const];
        const seen = this.#sightings.get(name) ?? {};
        this.#sightings.set(name, { ...seen, [metric]: (seen[metric] ?? 0) + holdups.size / peeked.length });
      }
    }
  }

  #takeSightings(): [string, MetricValues][] {
    const [sightings, peeks] = [[...this.#sightings], this.#peeks];
    [this.#sightings, this.#peeks] = [new Map(), 0];
    const total = (held: Held) => (held['wait.sync'] ?? 0) + (held['wait.io'] ?? 0);
    return sightings
      .sort(([, a], [, b]) => total(b) - total(a))
      .slice(0, MOST_OBJECTS)
      .map(([name, held]) => [
        syncFocus(name),
        Object.fromEntries(Object.entries(held).map(([metric, count]) => [metric, count / peeks])),
      ]);
  }

  #hasRoomFor(focus: string): boolean {
    if (this.#foci.size < MOST_FOCI && focus.length <= LIMITS.nameLength) this.#foci.add(focus);
    return this.#foci.has(focus);
  }

  #charged<Result>(work: () => Result): Result {
    return metered(work, (cpuSeconds) => {
      this.#costSeconds += cpuSeconds;
    });
  }
}
