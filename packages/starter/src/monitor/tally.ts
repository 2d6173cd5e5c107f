import { BLOCK_CAUSES, type BlockCause, type MetricValues } from '@scansion/protocol';
import type { Activity, Shares } from './threads.ts';
import type { WatchedProcess } from './tree.ts';
import { NO_USAGE, plus, type Usage } from './usage.ts';

/** Adds up one focus (the job, a program or a process) over one sample. */
export class Tally {
  usage = NO_USAGE;
  memoryBytes: number | undefined;
  #shares: Shares = {};
  #threads = 0;
  #processes = 0;
  #closed = 0;
  /** A cause that has been seen is sent as zero from then on, so that its absence is not a gap. */
  readonly #causes = new Set<BlockCause>();

  use(usage: Usage): void {
    this.usage = plus(this.usage, usage);
  }

  count(watched: WatchedProcess, memoryBytes: number | undefined): void {
    this.#processes++;
    this.#threads += watched.stat.threads;
    if (watched.closed) this.#closed++;
    if (memoryBytes !== undefined) this.memoryBytes = (this.memoryBytes ?? 0) + memoryBytes;
    for (const [activity, share] of Object.entries(watched.shares) as [Activity, number][]) {
      this.#shares[activity] = (this.#shares[activity] ?? 0) + share;
    }
  }

  /** The sample's values. The tally then starts again. */
  take(seconds: number): MetricValues {
    const values: MetricValues = { 'cpu.cores': this.usage.cpuSeconds / seconds };
    if (this.#closed === 0 || this.#closed < this.#processes) {
      values['io.readBytesPerSecond'] = this.usage.readBytes / seconds;
      values['io.writeBytesPerSecond'] = this.usage.writeBytes / seconds;
      values['disk.readBytesPerSecond'] = this.usage.diskReadBytes / seconds;
      values['disk.writeBytesPerSecond'] = this.usage.diskWriteBytes / seconds;
    }
    if (this.#processes > 0) {
      values['cpu.waitingThreads'] = this.#shares.waiting ?? 0;
      values['threads.count'] = this.#threads;
      values['processes.count'] = this.#processes;
      if (this.memoryBytes !== undefined) values['memory.bytes'] = this.memoryBytes;
      for (const cause of BLOCK_CAUSES) if (this.#shares[cause]) this.#causes.add(cause);
      for (const cause of this.#causes) values[`blocked.${cause}`] = this.#shares[cause] ?? 0;
    }
    this.usage = NO_USAGE;
    this.memoryBytes = undefined;
    this.#shares = {};
    this.#threads = this.#processes = this.#closed = 0;
    return values;
  }
}
