// Finds the farm of a job that declares no pattern, and the next one when that ends. Its limit is the `workers` knob.
import { hasExited } from '@scansion/procfs';
import {
  addTaskCounts,
  FARM_FOCUS,
  type Knob,
  type KnobValue,
  type Pattern,
  type TaskCount,
  type TaskSpan,
} from '@scansion/protocol';
import type { Sweep, ValuesByFocus } from '../../monitor/meter.ts';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import type { Driver, DriverJob, DriverKind } from '../driver.ts';
import type { Candidate, FarmKind, MasterFinder } from './master.ts';
import { ProcessFarm } from './process-farm.ts';

/** The kinds share one driver, since the outermost farm is the job's, whatever its kind. */
export function farms(kinds: readonly FarmKind[]): DriverKind {
  return (job) => new FarmDriver(job, kinds);
}

class FarmDriver implements Driver {
  readonly #job: DriverJob;
  readonly #finders: MasterFinder[];
  #farm: ProcessFarm | undefined;
  /** A master that turns into another program is a farm no more. */
  #masterName: string | undefined;
  #generation = 0;
  #earlierTasks: TaskCount | null = null;
  #fallback: number | undefined;

  constructor(job: DriverJob, kinds: readonly FarmKind[]) {
    this.#job = job;
    this.#finders = kinds.map((kind) => kind(job));
  }

  get pattern(): Pattern | undefined {
    return this.#farm?.pattern;
  }

  get knobs(): Knob[] {
    const knob = this.#farm?.knob;
    return knob ? [knob] : [];
  }

  get taskCount(): TaskCount | null {
    return addTaskCounts([this.#earlierTasks ?? [], this.#farm?.taskCount ?? []].flat());
  }

  look(sweep: Sweep, isOutranked: boolean): void {
    const processes = isOutranked ? [] : sweep.processes;
    const master = this.#farm?.process;
    const isThere = master && processes.includes(master) && !hasExited(master.stat);
    const isKept = isThere && this.#farm?.knob && master.stat.name === this.#masterName;
    const chosen = isKept ? undefined : this.#choose(processes);
    if (!isKept && chosen?.process !== master) {
      this.close();
      this.#farm = chosen && new ProcessFarm(chosen.process, chosen.drive(), this.#job.publish);
      this.#masterName = chosen?.process.stat.name;
      this.#generation++;
    }
    this.#farm?.look(processes, sweep.host.usableCores, this.#job.max.workers);
  }

  set(_knob: string, workers: KnobValue): void {
    this.#farm?.request(Number(workers));
  }

  /** It is for the farm that runs now, and never for a later one. */
  setFallbacks(fallbacks: Readonly<Record<string, KnobValue>>): void {
    const workers = typeof fallbacks.workers === 'number' ? fallbacks.workers : undefined;
    if (workers === this.#fallback) return;
    this.#fallback = workers;
    this.#farm?.setFallback(workers);
    if (workers === undefined) for (const finder of this.#finders) finder.endTrial?.();
  }

  take(): ValuesByFocus {
    const values = this.#farm?.take() ?? {};
    return 'farm.cpuCores' in values ? [[FARM_FOCUS, { ...values, 'farm.generation': this.#generation }]] : [];
  }

  takeSpans(): TaskSpan[] {
    return this.#farm?.takeSpans() ?? [];
  }

  close(): void {
    this.#earlierTasks = this.taskCount;
    this.#farm?.close();
    this.#farm = undefined;
  }

  standAside(): void {
    this.close();
  }

  /** Parents come before their children, so the outermost farm is the first. */
  #choose(processes: WatchedProcess[]): Candidate | undefined {
    // A master that sleeps has tasks to wait for, unless it has yet to start any.
    const candidates = processes
      .filter((each) => each.restedSweeps === 0 || each.isParent || each === this.#farm?.process)
      .filter(({ stat }) => !stat.forkedOnly && !hasExited(stat))
      .flatMap((each) => this.#finders.flatMap((finder) => finder.recognise(each) ?? []));
    const known = candidates.find((each) => each.isParallel);
    const [inferred] = this.#finders.flatMap((finder) => finder.infer?.(processes, known !== undefined) ?? []);
    return inferred ?? known ?? candidates[0];
  }
}
