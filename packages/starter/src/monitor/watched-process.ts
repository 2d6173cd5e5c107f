// One process of the job, from one sweep to the next. One that has not run is not read again, since nothing of it has moved.
import {
  hasExited,
  KeptFiles,
  type Memory,
  parseIo,
  parseMemory,
  parseStat,
  readArguments,
  readChildren,
  readStat,
  type Stat,
  TICKS_PER_SECOND,
  throughLiveThread,
} from '@scansion/procfs';
import { formatCommand, type MetricValues, maskText } from '@scansion/protocol';
import { maskKnown } from '../known-secrets.ts';
import type { Holdup } from './holdups.ts';
import { type Shares, type Thread, ThreadWatch } from './threads.ts';
import { greatest, minus, NO_USAGE, plus, sum, usageOf } from './usage.ts';

export interface Moment {
  /** Sweeps are numbered from 1. */
  sweep: number;
  uptimeSeconds: number;
  /** Since the sweep before. */
  intervalSeconds: number;
  /** False if nothing on the host has started since the children were last listed. */
  mayHaveForked: boolean;
}

const NO_SHARES: Shares = {};
const SHOWN = { words: 100, length: 300 };

export class WatchedProcess {
  stat: Stat;
  parent: WatchedProcess | undefined;
  /** Whether it has a live child. */
  isParent = false;
  /** The last sweep that found it. */
  sweptIn = 0;
  /** It waits to be collected. */
  hasExited = false;
  argv: string[] = [];
  /** Its name as it may be shown. A process that sets its title may put the start of a secret there. */
  program: string;
  ageSeconds = 0;
  /** For how many sweeps in a row it has not run. From the second on, all that is known of it stays the same. */
  restedSweeps = 0;
  memory: Memory | undefined;
  /** What the job needs of it, with shared pages split. */
  memoryBytes: number | undefined;
  shares = NO_SHARES;
  holdups = new Map<Thread, Holdup>();
  /** The share of the last sample that it spent spinning while it waited for its peers, as a rank does inside MPI. */
  spinShare = 0;
  /** The cores that samples of its code show to spin so. */
  sampledSpinningCores = 0;
  /** What the meters have measured of it in this sample. It is added up for its program and the job. */
  metered: MetricValues | undefined;
  /** Whether its I/O counters are closed to us. */
  closed = false;
  /** By itself, and by the children that it has collected: each and both so far, and each since the sweep before. */
  own = NO_USAGE;
  collected = NO_USAGE;
  inAll = NO_USAGE;
  ownGain = NO_USAGE;
  collectedGain = NO_USAGE;
  readonly threads = new ThreadWatch();
  readonly #files: KeptFiles;
  #cpuClock: number | undefined;
  #command: string | undefined;

  constructor(stat: Stat) {
    this.stat = stat;
    this.program = maskText(stat.name);
    this.#files = new KeptFiles(stat.pid);
  }

  /** As it may be shown. */
  get command(): string {
    this.#command ??= formatCommand(maskKnown(this.argv.slice(0, SHOWN.words))).slice(0, SHOWN.length);
    return this.#command || this.program;
  }

  get busyThreadIds(): number[] {
    return this.threads.busy.map(({ id }) => id);
  }

  /** The MPI probe counts a rank's first thread exactly, and the samples all threads roughly. */
  get spinningCores(): number {
    return Math.max(this.sampledSpinningCores, this.spinShare * Math.min(1, this.shares.running ?? 0));
  }

  meter(values: MetricValues): void {
    this.metered = { ...this.metered, ...values };
  }

  /** How many of its threads, on average, were held up in this way. */
  heldUp(kind: Holdup): number {
    // One that waits for a core while it spins is counted once, as waiting for the core.
    const inMpi = this.spinShare * Math.max(0, 1 - (this.shares.waiting ?? 0));
    let threads = kind === 'sync' ? Math.max(inMpi, this.sampledSpinningCores) : 0;
    for (const [thread, holdup] of this.holdups) if (holdup === kind) threads += thread.blocked;
    return threads;
  }

  /** A thread that waits for a core has not run either, but is not asleep. */
  hasSlept(cpuClock: number | undefined): boolean {
    return cpuClock !== undefined && cpuClock === this.#cpuClock && (this.threads.areAsleep || this.hasExited);
  }

  /** Undefined if it has gone. */
  readStat(): Stat | undefined {
    const { pid, liveThreadId } = this.stat;
    const stat = liveThreadId === pid ? throughLiveThread(parseStat(this.#files.read('stat'))) : readStat(pid);
    return stat?.startTicks === this.stat.startTicks ? stat : undefined;
  }

  rest(moment: Moment): void {
    this.#age(moment);
    if (this.restedSweeps++ > 0) return;
    this.threads.rest();
    this.ownGain = this.collectedGain = NO_USAGE;
    if (!this.hasExited) this.shares = this.threads.shares;
    this.release();
  }

  /** Returns its children, if it may have new ones. `cpuClock` must be read before `stat`, so that what it does meanwhile shows next time. */
  update(cpuClock: number | undefined, stat: Stat, moment: Moment): number[] {
    const isNew = this.ageSeconds === 0;
    const before = this.stat;
    this.#cpuClock = cpuClock;
    this.stat = stat;
    this.#files.readThrough(stat.liveThreadId);
    this.hasExited = hasExited(stat);
    this.threads.wake(this.restedSweeps);
    this.restedSweeps = 0;
    this.#age(moment);
    if (!this.hasExited) this.threads.measure(stat, this.#files, isNew ? this.ageSeconds : moment.intervalSeconds);
    this.shares = this.hasExited ? NO_SHARES : this.threads.shares;
    const changedProgram = stat.name !== before.name || stat.forkedOnly !== before.forkedOnly;
    if (changedProgram) this.program = maskText(stat.name);
    if (changedProgram || this.argv.length === 0) {
      this.argv = readArguments(stat.pid) ?? [];
      this.#command = undefined;
    }
    if (!this.memory || stat.memoryStamp !== before.memoryStamp) this.memory = parseMemory(this.#files.read('status'));
    this.#count();
    if (!moment.mayHaveForked && !isNew) return [];
    return this.threads.all.flatMap(({ id }) => readChildren(stat.pid, id, this.#files.read(`task/${id}/children`)));
  }

  /** Closes its files. */
  release(): void {
    this.#files.release();
  }

  #age({ sweep, uptimeSeconds }: Moment): void {
    this.sweptIn = sweep;
    this.ageSeconds = Math.max(0.005, uptimeSeconds - this.stat.startTicks / TICKS_PER_SECOND);
  }

  #count(): void {
    const { stat } = this;
    const io = parseIo(this.#files.read('io'));
    // An exiting process closes the file too, but has no memory left by then.
    this.closed = !io && parseMemory(this.#files.read('status')) !== undefined;
    const ofThread = ({ id }: Thread) => usageOf(parseIo(this.#files.read(`task/${id}/io`)));
    const ownIo = stat.hasReaped ? sum(this.threads.all.map(ofThread)) : io;
    const own = greatest(this.own, usageOf(ownIo, stat.cpuSeconds, stat.systemSeconds, stat.majorFaults, stat.faults));
    this.ownGain = minus(own, this.own);
    this.own = this.inAll = own;
    if (!stat.hasReaped) return;
    const { childrenCpuSeconds, childrenSystemSeconds, childrenMajorFaults } = stat;
    const ofChildren = usageOf(
      minus(usageOf(io), own),
      childrenCpuSeconds,
      childrenSystemSeconds,
      childrenMajorFaults,
      stat.childrenFaults,
    );
    const collected = greatest(this.collected, ofChildren);
    this.collectedGain = minus(collected, this.collected);
    this.collected = collected;
    this.inAll = plus(own, collected);
  }
}
