// The waits of each process that cost the job time.
import { hasTcpConnection, readDescriptor } from '@scansion/procfs';
import { findHoldups } from './holdups.ts';
import type { WatchedProcess } from './watched-process.ts';

/** Listing a host's connections may be slow, so it gets this share of the time at most. */
const LISTING_BUDGET = 0.002;
const ANSWER_LASTS_MS = 5000;

export class WaitMeter {
  readonly #outside = new Set<string>();
  readonly #connected = new WeakMap<WatchedProcess, { isConnected: boolean; untilMs: number }>();
  #knowsStreams = false;
  #nextListingAtMs = 0;

  /** Sets each process's `holdups`. The first process is the job's own. */
  look(processes: WatchedProcess[]): void {
    const [first] = processes;
    if (first && !this.#knowsStreams) {
      for (const fd of [0, 1, 2]) {
        const target = readDescriptor(first.stat.pid, fd);
        if (target && /^(pipe|socket):/.test(target)) this.#outside.add(target);
      }
      this.#knowsStreams = true;
    }
    for (const watched of processes.filter(({ restedSweeps }) => restedSweeps <= 1)) {
      // A launcher polls its connections while its children do the work.
      const isConnected = () => !watched.isParent && this.#isConnected(watched);
      watched.holdups = findHoldups(watched.threads.all, { outside: this.#outside, isConnected });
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
