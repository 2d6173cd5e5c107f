import { hasSchedstat } from '@scansion/procfs';
import { BLOCK_CAUSES, type BlockCause, type Metric, type MetricValues } from '@scansion/protocol';
import { NO_USAGE, plus, type Usage } from './usage.ts';
import type { WatchedProcess } from './watched-process.ts';

const BLOCKED = new Map(BLOCK_CAUSES.map((cause) => [cause, `blocked.${cause}` as const]));

const NOTABLE_SYSTEM_CORES = 0.05;

/** Of one process or thread. Where the kernel does not count the wait for a core, it is left out. */
export function cpuValuesOf({ running = 0, waiting = 0 }: { running?: number; waiting?: number }): MetricValues {
  return hasSchedstat() ? { 'cpu.cores': running, 'cpu.waitingThreads': waiting } : { 'cpu.cores': running };
}

/** Adds up one focus (the job, a program, a process or a stage) over one sample. */
export class Tally {
  usage = NO_USAGE;
  memoryBytes: number | undefined;
  #waiting = 0;
  #switches = 0;
  #threads = 0;
  #processes = 0;
  #closed = 0;
  /** Most foci never have most of these. One that has been seen is zero from then on, so its absence is no gap. */
  readonly #occasional = new Map<Metric, number>();

  use(usage: Usage): void {
    this.usage = plus(this.usage, usage);
  }

  count(watched: WatchedProcess): void {
    const { shares, memoryBytes } = watched;
    this.#processes++;
    this.#threads += watched.stat.threads;
    if (watched.closed) this.#closed++;
    if (memoryBytes !== undefined) this.memoryBytes = (this.memoryBytes ?? 0) + memoryBytes;
    this.#waiting += shares.waiting ?? 0;
    for (const activity in shares) {
      const metric = BLOCKED.get(activity as BlockCause);
      if (metric) this.#add(metric, shares[activity as BlockCause] ?? 0);
    }
    if (watched.restedSweeps > 0 && watched.holdups.size === 0 && watched.spinShare === 0) return;
    for (const { turnsPerSecond } of watched.threads.all) this.#switches += turnsPerSecond;
    for (const metric in watched.metered) this.#add(metric as Metric, watched.metered[metric as Metric] ?? 0);
    this.#add('wait.sync', watched.heldUp('sync'));
    this.#add('wait.io', watched.heldUp('io'));
    this.#add('wait.unknown', watched.heldUp('unknown'));
    this.#add('wait.spinningCores', watched.spinningCores);
  }

  /** Counts all the processes that another has counted. Call it before either is taken. */
  countAll(other: Tally): void {
    this.#processes += other.#processes;
    this.#threads += other.#threads;
    this.#closed += other.#closed;
    this.#waiting += other.#waiting;
    this.#switches += other.#switches;
    if (other.memoryBytes !== undefined) this.memoryBytes = (this.memoryBytes ?? 0) + other.memoryBytes;
    for (const [metric, value] of other.#occasional) this.#add(metric, value);
  }

  /** The sample's values. The tally then starts again. */
  take(seconds: number): MetricValues {
    const { usage } = this;
    const values: MetricValues = { 'cpu.cores': usage.cpuSeconds / seconds };
    this.#add('cpu.systemCores', usage.systemSeconds / seconds);
    // They explain system time, and are noise without it.
    if (usage.systemSeconds >= NOTABLE_SYSTEM_CORES * seconds) {
      this.#add('memory.faultsPerSecond', usage.faults / seconds);
      this.#add('cpu.switchesPerSecond', this.#switches);
    }
    this.#add('memory.majorFaultsPerSecond', usage.majorFaults / seconds);
    if (this.#closed === 0 || this.#closed < this.#processes) {
      values['io.callsPerSecond'] = usage.calls / seconds;
      values['io.readBytesPerSecond'] = usage.readBytes / seconds;
      values['io.writeBytesPerSecond'] = usage.writeBytes / seconds;
      values['disk.readBytesPerSecond'] = usage.diskReadBytes / seconds;
      values['disk.writeBytesPerSecond'] = usage.diskWriteBytes / seconds;
    }
    if (this.#processes > 0) {
      if (hasSchedstat()) values['cpu.waitingThreads'] = this.#waiting;
      values['threads.count'] = this.#threads;
      values['processes.count'] = this.#processes;
      if (this.memoryBytes !== undefined) values['memory.bytes'] = this.memoryBytes;
    }
    for (const [metric, value] of this.#occasional) {
      if (this.#processes > 0 || value > 0) values[metric] = value;
      this.#occasional.set(metric, 0);
    }
    this.usage = NO_USAGE;
    this.memoryBytes = undefined;
    this.#waiting = this.#switches = this.#threads = this.#processes = this.#closed = 0;
    return values;
  }

  #add(metric: Metric, value: number): void {
    if (value > 0) this.#occasional.set(metric, (this.#occasional.get(metric) ?? 0) + value);
  }
}
