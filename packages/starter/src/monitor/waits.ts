// The waits of each process that cost the job time.
import { hasSchedstat, hasTcpConnection, hasWchan, readDescriptor } from '@scansion/procfs';
import { findHoldups } from './holdups.ts';
import type { Meter, Sweep } from './meter.ts';
import type { Thread } from './threads.ts';
import type { WatchedProcess } from './watched-process.ts';

/** Listing a host's connections may be slow, so it gets this share of the time at most. */
const LISTING_BUDGET = 0.002;
const ANSWER_LASTS_MS = 5000;
const UNKNOWN = {
  cores: 'The wait for a core is unknown: this kernel has no schedstat.',
  causes: 'What blocked threads wait for is unknown: this kernel has no wchan.',
  pipes: 'Whether a thread waits to read a pipe or to write it is unknown: this kernel calls both pipe_wait.',
};

export class WaitMeter implements Meter {
  readonly #outside = new Set<string>();
  readonly #connected = new WeakMap<WatchedProcess, { isConnected: boolean; untilMs: number }>();
  #knowsStreams = false;
  #nextListingAtMs = 0;
  #hasSeenHidden = false;

  /** What this kernel has not told, in words. */
  get unavailable(): string[] {
    const hidden = hasWchan() ? UNKNOWN.pipes : UNKNOWN.causes;
    return [...(hasSchedstat() ? [] : [UNKNOWN.cores]), ...(this.#hasSeenHidden ? [hidden] : [])];
  }

  /** Sets each process's `holdups`. The first process is the job's own. */
  look({ alive: processes }: Sweep): void {
    const [first] = processes;
    if (first && !this.#knowsStreams) {
      for (const fd of [0, 1, 2]) {
        const target = readDescriptor(first.stat.pid, fd);
        if (target && /^(pipe|socket):/.test(target)) this.#outside.add(target);
      }
      this.#knowsStreams = true;
    }
    let threads: Map<number, Thread> | undefined;
    const threadOf = (id: number) => {
      threads ??= new Map(processes.flatMap((each) => each.threads.all).map((thread) => [thread.id, thread]));
      return threads.get(id);
    };
    for (const watched of processes.filter(({ restedSweeps }) => restedSweeps <= 1)) {
      // A launcher polls its connections while its children do the work.
      const isConnected = () => !watched.isParent && this.#isConnected(watched);
      watched.holdups = findHoldups(watched.threads.all, { outside: this.#outside, isConnected, threadOf });
      this.#hasSeenHidden ||= [...watched.holdups.values()].includes('unknown');
    }
  }

  #isConnected(watched: WatchedProcess): boolean {
    const [known, nowMs] = [this.#connected.get(watched), performance.now()];
    if (nowMs < Math.max(known?.untilMs ?? 0, this.#nextListingAtMs)) return known?.isConnected ?? false;
    const isConnected = hasTcpConnection(watched.stat.pid);
    this.#nextListingAtMs = nowMs + (performance.now() - nowMs) / LISTING_BUDGET;
    // A young process may not have connected yet.
    this.#connected.set(watched, { isConnected, untilMs: nowMs + Math.min(ANSWER_LASTS_MS, watched.ageSeconds * 500) });
    return isConnected;
  }
}
