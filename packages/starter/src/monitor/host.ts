// The host as the job sees it: which cores it may use, and how busy they are.

import { availableParallelism } from 'node:os';
import { CoreLoadMeter, readHostMemory } from '@scansion/procfs';
import type { MetricValues, SlurmShare } from '@scansion/protocol';
import { readAllowedCpus, readCpus } from '../process/cpu-mask.ts';
import { LimitMeter } from './limits.ts';
import type { WatchedProcess } from './tree.ts';

const QUEUED_SHARE = 0.2;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export class HostMeter {
  usableCores = availableParallelism();
  allowedCpus: number[] = [];
  readonly #loads = new CoreLoadMeter();
  readonly #limits = new LimitMeter();
  /** The CPUs of the threads that wait for a core, and all those that the job could be given. */
  #queuedCpus: number[] = [];
  #cpuset: number[] | undefined;
  readonly #allotted: SlurmShare['node'] | undefined;

  /** The CPUs that Slurm allots are the job's limit, even on a cluster that does not enforce it. */
  constructor(allotted?: SlurmShare['node']) {
    this.#allotted = allotted;
    this.usableCores = Math.min(this.usableCores, this.#quotaCores);
    this.#loads.measure();
  }

  get #quotaCores(): number {
    return Math.min(this.#limits.quotaCores, this.#allotted?.ownCpus ?? Infinity);
  }

  /** Takes the limits from the processes that do the work: a shell above them may be allowed more. */
  readLimits(processes: WatchedProcess[]): void {
    const parents = new Set(processes.map((watched) => watched.parent));
    const workers = processes.filter((each) => each.memory && (!parents.has(each) || each.busyThreadIds.length > 0));
    const [first] = workers;
    if (!first) return;
    const cpus = readCpus(workers.flatMap(({ busyThreadIds: ids, stat }) => (ids.length > 0 ? ids : stat.pid)));
    if (cpus.length > 0) this.allowedCpus = cpus;
    const queued = workers.flatMap(({ threads }) => threads.all.filter(({ waiting }) => waiting > QUEUED_SHARE));
    this.#queuedCpus = readCpus(queued.map(({ id }) => id));
    this.#limits.look(first.stat.pid);
    this.usableCores = Math.min(this.allowedCpus.length || availableParallelism(), this.#quotaCores);
  }

  measure(jobCores: number, seconds: number): MetricValues {
    const values = this.#limits.measure(seconds);
    const loads = this.#loads.measure();
    if (loads.size > 0) {
      const online = this.allowedCpus.filter((cpu) => loads.has(cpu));
      const idleOf = (cpus: number[]) => sum(cpus.map((cpu) => 1 - (loads.get(cpu) ?? 1)));
      values['host.cores'] = loads.size;
      values['host.busyCores'] = sum([...loads.values()]);
      if (online.length > 0) {
        values['cpu.usableCores'] = Math.min(this.usableCores, online.length);
        values['host.idleCores'] = Math.max(0, Math.min(idleOf(online), this.usableCores - jobCores));
        const elsewhere = Math.min(idleOf(this.#cpusElsewhere()), this.#quotaCores - jobCores);
        values['host.idleCoresElsewhere'] = Math.max(0, elsewhere);
      }
    }
    const memory = readHostMemory();
    if (memory) {
      values['host.memoryUsedBytes'] = memory.totalBytes - memory.availableBytes;
      values['host.memoryAvailableBytes'] = memory.availableBytes;
    }
    return values;
  }

  #cpusElsewhere(): number[] {
    if (this.#queuedCpus.length === 0) return [];
    this.#cpuset ??= readAllowedCpus();
    const queued = new Set(this.#queuedCpus);
    return this.#cpuset.filter((cpu) => !queued.has(cpu));
  }
}
