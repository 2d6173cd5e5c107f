// The host as the job sees it: which cores it may use, and how busy they are.

import { availableParallelism } from 'node:os';
import { CoreLoadMeter, readHostMemory } from '@scansion/procfs';
import type { MetricValues } from '@scansion/protocol';
import { readAllowedCpus, readCpus } from '../process/cpu-mask.ts';
import { LimitMeter } from './limits.ts';
import type { WatchedProcess } from './watched-process.ts';

const QUEUED_SHARE = 0.2;
/** Only another process can move one that sleeps, so a mask is read as it falls asleep, and then this many a look. */
const SLEEPERS_PER_LOOK = 50;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export class HostMeter {
  usableCores = availableParallelism();
  allowedCpus: number[] = [];
  readonly #loads = new CoreLoadMeter();
  readonly #limits = new LimitMeter();
  /** The CPUs of the threads that wait for a core, and all those that the job could be given. */
  #queuedCpus: number[] = [];
  #cpuset: number[] | undefined;
  /** So many are awake that their masks are read as seldom as the sleepers'. */
  #isCrowd = false;
  readonly #allottedCores: number;
  #sleepers = { cpus: new Set<number>(), looksAgo: Infinity };

  /** The cores that a launcher allots are the job's limit, even where nothing enforces it. */
  constructor(allottedCores = Infinity) {
    this.#allottedCores = allottedCores;
    this.usableCores = Math.min(this.usableCores, this.#quotaCores);
    this.#loads.measure();
  }

  get #quotaCores(): number {
    return Math.min(this.#limits.quotaCores, this.#allottedCores);
  }

  /** Takes the limits from the processes that do the work: a shell above them may be allowed more. */
  readLimits(processes: WatchedProcess[]): void {
    const workers = processes.filter((each) => each.memory && (!each.isParent || each.threads.busy.length > 0));
    const [first] = workers;
    if (!first) return;
    const isDue = ++this.#sleepers.looksAgo * SLEEPERS_PER_LOOK >= workers.length;
    if (isDue) this.#sleepers = { cpus: new Set(), looksAgo: 0 };
    const unknown = isDue ? workers : workers.filter(({ restedSweeps }) => restedSweeps <= 1);
    if (this.#isCrowd && !isDue && unknown.length > SLEEPERS_PER_LOOK) return;
    this.#isCrowd = unknown.length > SLEEPERS_PER_LOOK;
    const asleep = unknown.filter(({ restedSweeps }) => restedSweeps > 0);
    for (const cpu of readCpus(asleep.map(({ stat }) => stat.liveThreadId))) this.#sleepers.cpus.add(cpu);
    const awake = unknown.filter(({ restedSweeps }) => restedSweeps === 0);
    const cpus = readCpus(awake.flatMap(({ busyThreadIds: ids, stat }) => (ids.length > 0 ? ids : stat.liveThreadId)));
    const all = [...new Set([...cpus, ...this.#sleepers.cpus])].sort((a, b) => a - b);
    if (all.length > 0) this.allowedCpus = all;
    const queued = awake.flatMap(({ threads }) => threads.all.filter(({ waiting }) => waiting > QUEUED_SHARE));
    this.#queuedCpus = readCpus(queued.map(({ id }) => id));
    this.#limits.look(first.stat.liveThreadId);
    this.usableCores = Math.min(this.allowedCpus.length || availableParallelism(), this.#quotaCores);
  }

  /** Call after moving the job's threads. */
  forgetCpus(): void {
    this.#sleepers.looksAgo = Infinity;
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
