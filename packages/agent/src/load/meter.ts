// Measures the host between one call and the next, and keeps the owner's load apart from ours.
import type { LoadSample } from '@scansion/pool/idleness';
import {
  type ProcessIdentity,
  readCpuTicks,
  readDiskSeconds,
  readHostMemory,
  readNetworkBytes,
  readStat,
  readTrees,
  TreeCpuMeter,
} from '@scansion/procfs';

const toShare = (value: number) => (value > 0 ? Math.min(1, value) : 0);

const readCounters = () => ({
  atMs: performance.now(),
  cpus: readCpuTicks(),
  disks: readDiskSeconds(),
  network: readNetworkBytes(),
});

/** A device that has just appeared, or whose counter was reset, has done nothing. */
const growth = (before: Map<string, number>, now: Map<string, number>) =>
  [...now].map(([name, count]) => Math.max(0, count - (before.get(name) ?? count)));

export class LoadMeter {
  readonly #cpus: number[];
  readonly #starters: () => ProcessIdentity[];
  readonly #ours = new TreeCpuMeter();
  #before = readCounters();
  #overheadSeconds = 0;

  /** Ours is all that descends from the agent or from `starters`, which an earlier agent may have launched. */
  constructor(cpus: number[], starters: () => ProcessIdentity[]) {
    this.#cpus = cpus;
    this.#starters = starters;
    this.#measureOurSeconds();
  }

  /** CPU time that the pool has just spent somewhere on this machine, in processes that are not the agent's. */
  addOverhead(cpuSeconds: number): void {
    this.#overheadSeconds += cpuSeconds;
  }

  measure(): LoadSample {
    const [before, now] = [this.#before, readCounters()];
    this.#before = now;
    const seconds = (now.atMs - before.atMs) / 1000;
    let [busyTicks, allTicks] = [0, 0];
    for (const cpu of this.#cpus) {
      const [from, to] = [before.cpus.get(cpu), now.cpus.get(cpu)];
      // It has been taken offline.
      if (!from || !to) continue;
      busyTicks += to.busy - from.busy;
      allTicks += to.all - from.all;
    }
    const busy = toShare(busyTicks / allTicks);
    // Which CPUs the overhead ran on is not known, so ours have their share of it.
    const machineTicks = [...now.cpus].reduce((sum, [cpu, to]) => sum + to.busy - (before.cpus.get(cpu) ?? to).busy, 0);
    const ourSeconds = this.#measureOurSeconds() + this.#overheadSeconds * toShare(busyTicks / machineTicks);
    this.#overheadSeconds = 0;
    const poolCpu = Math.min(busy, toShare(ourSeconds / seconds / this.#cpus.length));
    const { totalBytes = 0, availableBytes = 0 } = readHostMemory() ?? {};
    return {
      seconds,
      cpu: busy - poolCpu,
      poolCpu,
      memory: toShare(1 - availableBytes / totalBytes),
      memoryAvailableBytes: availableBytes,
      disk: toShare(Math.max(...growth(before.disks, now.disks)) / seconds),
      // The busiest interface, since a bridge, a bond or a tunnel counts the same bytes again.
      networkBytesPerSecond: Math.max(0, ...growth(before.network, now.network)) / seconds,
    };
  }

  #measureOurSeconds(): number {
    const self = readStat(process.pid);
    return this.#ours.measure(readTrees([...(self ? [self] : []), ...this.#starters()]));
  }
}
