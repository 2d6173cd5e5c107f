// Finds the farm of a job that declares no pattern, and the next one when that ends.
import { basename } from 'node:path';
import { hasExited } from '@scansion/procfs';
import { addTaskCounts, type Knob, type MetricValues, type TaskCount, type TaskSpan } from '@scansion/protocol';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import type { Watchdog } from '../process/watchdog.ts';
import type { Jobserver } from './jobserver.ts';
import { readJobsOption } from './makeflags.ts';
import { type FarmDriver, ProcessFarm } from './process-farm.ts';
import {
  ClientDriver,
  findClient,
  isMake,
  isNinja,
  isParallel,
  MakeDriver,
  NinjaDriver,
  ParallelDriver,
} from './slot-drivers.ts';
import { XargsDriver } from './xargs-driver.ts';
import { parseXargsOptions } from './xargs-options.ts';

export interface FarmSettings {
  jobserver: Jobserver | undefined;
  watchdog: Watchdog;
  maxWorkers: number | undefined;
}

interface Candidate {
  master: WatchedProcess;
  /** Whether it was asked to work in parallel. Of `xargs dirname | xargs -P 4 work`, the second is the farm. */
  isParallel: boolean;
  drive(): FarmDriver;
}

function asCandidate(master: WatchedProcess, { jobserver, watchdog }: FarmSettings): Candidate | undefined {
  const { stat, argv } = master;
  if (stat.forkedOnly || hasExited(stat)) return undefined;
  if (stat.name === 'xargs' && basename(argv[0] ?? '') === 'xargs') {
    return {
      master,
      isParallel: parseXargsOptions(argv).workers !== undefined,
      drive: () => new XargsDriver(stat, argv, watchdog),
    };
  }
  if (isParallel(master)) return { master, isParallel: true, drive: () => new ParallelDriver(master, jobserver) };
  if (isNinja(stat)) return { master, isParallel: true, drive: () => new NinjaDriver(master, jobserver) };
  if (!isMake(stat)) return undefined;
  const hasJobs = jobserver !== undefined || readJobsOption(argv) !== undefined;
  return { master, isParallel: hasJobs, drive: () => new MakeDriver(master, jobserver) };
}

export class FarmRecogniser {
  readonly #put: (attribute: string, value: unknown) => void;
  readonly #settings: FarmSettings;
  #farm: ProcessFarm | undefined;
  #knob: Knob | undefined;
  /** A master that turns into another program is a farm no more. */
  #masterName: string | undefined;
  #generation = 0;
  #earlierTasks: TaskCount | null = null;
  #fallback: number | undefined;

  constructor(put: (attribute: string, value: unknown) => void, settings: FarmSettings) {
    this.#put = put;
    this.#settings = settings;
  }

  get isActive(): boolean {
    return this.#farm !== undefined;
  }

  /** Over all the farms so far. */
  get taskCount(): TaskCount | null {
    return addTaskCounts([this.#earlierTasks ?? [], this.#farm?.taskCount ?? []].flat());
  }

  /** `processes` has parents before their children, so the outermost farm comes first. */
  look(processes: WatchedProcess[], usableCores: number): void {
    const master = this.#farm?.master;
    const isThere = master && processes.includes(master) && !hasExited(master.stat);
    const isKept = isThere && this.#farm?.knob && master.stat.name === this.#masterName;
    const chosen = isKept ? undefined : this.#choose(processes);
    if (!isKept && chosen?.master !== master) {
      this.close();
      this.#farm = chosen && new ProcessFarm(chosen.master, chosen.drive(), () => this.#publish());
      this.#masterName = chosen?.master.stat.name;
      this.#generation++;
    }
    this.#farm?.look(processes, usableCores, this.#settings.maxWorkers);
    this.#publish();
  }

  request(workers: number): void {
    this.#farm?.request(workers);
  }

  /** It is for the farm that runs now, and never for a later one. */
  setFallback(workers: number | undefined): void {
    if (workers === this.#fallback) return;
    this.#fallback = workers;
    this.#farm?.setFallback(workers);
    // The slots outlast the farm, and so may their trial.
    if (workers === undefined) this.#settings.jobserver?.setFallback(undefined);
  }

  take(): MetricValues {
    const values = this.#farm?.take() ?? {};
    return 'farm.cpuCores' in values ? { ...values, 'farm.generation': this.#generation } : {};
  }

  takeSpans(): TaskSpan[] {
    return this.#farm?.takeSpans() ?? [];
  }

  close(): void {
    this.#earlierTasks = this.taskCount;
    this.#farm?.close();
    this.#farm = undefined;
  }

  /** A program has declared its own pattern, and its knob now has the name. */
  standAside(): void {
    this.close();
    this.#knob = undefined;
  }

  #choose(processes: WatchedProcess[]): Candidate | undefined {
    const { jobserver } = this.#settings;
    // A master that sleeps has tasks to wait for, unless it has yet to start any.
    const possible = processes.filter(
      (each) => each.restedSweeps === 0 || each.isParent || each === this.#farm?.master,
    );
    const candidates = possible.flatMap((each) => asCandidate(each, this.#settings) ?? []);
    const known = candidates.find((each) => each.isParallel);
    const client = jobserver && findClient(processes, jobserver, known !== undefined);
    return client
      ? { master: client, isParallel: true, drive: () => new ClientDriver(client, jobserver) }
      : (known ?? candidates[0]);
  }

  #publish(): void {
    if (this.#farm) this.#put('pattern', this.#farm.pattern);
    const knob = this.#farm?.knob ?? (this.#knob && { ...this.#knob, available: false });
    if (knob) this.#put('knob.workers', knob);
    this.#knob = knob?.available ? knob : undefined;
  }
}
