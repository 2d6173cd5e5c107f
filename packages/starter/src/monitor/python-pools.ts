// A pool of Python processes. Its parent sends tasks and takes results on threads of their own, so their time is that work.

import { basename } from 'node:path';
import type { Interval, Meter, Sweep, ValuesByFocus } from './meter.ts';
import type { Thread } from './threads.ts';
import type { WatchedProcess } from './watched-process.ts';

/** Tasks are large or many. A thread that does neither has other work. */
const LEAST_TRAFFIC = { bytesPerSecond: 2 ** 20, callsPerSecond: 1000 };
/** What the parent writes and reads must be mostly what the workers read and write. */
const LEAST_MATCH = 0.5;
const LEAST_WORKER_CORES = 0.01;
const LEAST_RESULTS_PER_SECOND = 2;
const MOST_WAITING_CORES = 0.3;

export const isPython = ({ argv: [first = ''] }: WatchedProcess) => /^(python|pypy)[\d.]*t?$/i.test(basename(first));

/** The outermost of the Python processes that it descends from without a break. */
export function outermostPythonOf(watched: WatchedProcess): WatchedProcess {
  return watched.parent && isPython(watched.parent) ? outermostPythonOf(watched.parent) : watched;
}

const bytesOf = ({ ownGain }: WatchedProcess) => ownGain.readBytes + ownGain.writeBytes;
const demandOf = ({ shares }: WatchedProcess) => (shares.running ?? 0) + (shares.waiting ?? 0);

/** Its first thread wakes about as often as the others end their waits, as one does that collects their results. */
function waitingWorkersOf({ threads, stat, shares }: WatchedProcess): number {
  const first = threads.all.find(({ id }) => id === stat.pid);
  const others = threads.all.filter((thread) => thread !== first);
  const isWaiting = ({ block, turnsPerSecond }: Thread) =>
    turnsPerSecond > 0 && (block?.cause === 'timer' || block?.cause === 'network');
  const collects = first?.block?.cause === 'lock' && first.turnsPerSecond >= LEAST_RESULTS_PER_SECOND;
  return collects && (shares.running ?? 0) < MOST_WAITING_CORES && others.every(isWaiting) ? others.length : 0;
}

export class PythonPoolMeter implements Meter {
  #awake: WatchedProcess[] = [];
  #lookSeconds = 1;

  look({ alive, seconds }: Sweep): void {
    this.#awake = alive.filter(({ restedSweeps }) => restedSweeps === 0);
    this.#lookSeconds = seconds;
  }

  take(_: Interval): ValuesByFocus {
    for (const watched of this.#awake.filter((each) => each.stat.threads > 1 && isPython(each))) {
      const workers = waitingWorkersOf(watched);
      if (workers > 0) watched.meter({ 'pool.waitingWorkers': workers });
    }
    const pools = new Map<WatchedProcess, WatchedProcess[]>();
    for (const worker of this.#awake.filter((each) => demandOf(each) >= LEAST_WORKER_CORES && isPython(each))) {
      // The workers of a fork server are its children, and the server has one thread.
      const parent = [worker.parent, worker.parent?.parent].find(
        (each) => each && each.stat.threads > 1 && isPython(each),
      );
      if (parent && !pools.get(parent)?.push(worker)) pools.set(parent, [worker]);
    }
    for (const [parent, workers] of pools) {
      const bytesPerSecond = bytesOf(parent) / this.#lookSeconds;
      const isBusy =
        bytesPerSecond >= LEAST_TRAFFIC.bytesPerSecond ||
        parent.ownGain.calls / this.#lookSeconds >= LEAST_TRAFFIC.callsPerSecond;
      if (!isBusy || workers.reduce((total, each) => total + bytesOf(each), 0) < LEAST_MATCH * bytesOf(parent))
        continue;
      const handlers = parent.threads.all.filter(({ id }) => id !== parent.stat.pid);
      parent.meter({
        'runtime.serialiseCores': handlers.reduce((total, { running }) => total + running, 0),
        'pool.workers': workers.length,
        'pool.workerCores': workers.reduce((total, each) => total + demandOf(each), 0),
        'pool.bytesPerSecond': bytesPerSecond,
      });
    }
    return [];
  }
}
