// The host as the job sees it: which cores it may use, and how busy they are.

import { availableParallelism } from 'node:os';
import { CoreLoadMeter, findCpuCgroups, readHostMemory, readQuotaCores } from '@scansion/procfs';
import type { MetricValues } from '@scansion/protocol';
import { readCpus } from '../process/cpu-mask.ts';
import type { WatchedProcess } from './tree.ts';

/** Jobs seldom move between cgroups, and finding them means reading the mount table. */
const SAMPLES_PER_LOOKUP = 30;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export class HostMeter {
  usableCores = availableParallelism();
  allowedCpus: number[] = [];
  readonly #loads = new CoreLoadMeter();
  #cgroups: string[] = [];
  #lookups = 0;

  constructor() {
    this.#loads.measure();
  }

  /** Takes the limits from the processes that do the work: a shell above them may be allowed more. */
  readLimits(processes: WatchedProcess[]): void {
    const parents = new Set(processes.map((watched) => watched.parent));
    const workers = processes.filter((each) => each.memory && (!parents.has(each) || each.busyThreadIds.length > 0));
    const [first] = workers;
    if (!first) return;
    const cpus = readCpus(workers.flatMap(({ busyThreadIds: ids, stat }) => (ids.length > 0 ? ids : stat.pid)));
    if (cpus.length > 0) this.allowedCpus = cpus;
    if (this.#lookups++ % SAMPLES_PER_LOOKUP < 2 || this.#cgroups.length === 0) {
      this.#cgroups = findCpuCgroups(first.stat.pid);
    }
    this.usableCores = Math.min(this.allowedCpus.length || availableParallelism(), readQuotaCores(this.#cgroups));
  }

  measure(jobCores: number): MetricValues {
    const values: MetricValues = {};
    const loads = this.#loads.measure();
    if (loads.size > 0) {
      const online = this.allowedCpus.filter((cpu) => loads.has(cpu));
      const idle = sum(online.map((cpu) => 1 - (loads.get(cpu) ?? 1)));
      values['host.cores'] = loads.size;
      values['host.busyCores'] = sum([...loads.values()]);
      if (online.length > 0) {
        values['cpu.usableCores'] = Math.min(this.usableCores, online.length);
        values['host.idleCores'] = Math.max(0, Math.min(idle, this.usableCores - jobCores));
      }
    }
    const memory = readHostMemory();
    if (memory) {
      values['host.memoryUsedBytes'] = memory.totalBytes - memory.availableBytes;
      values['host.memoryAvailableBytes'] = memory.availableBytes;
    }
    return values;
  }
}
