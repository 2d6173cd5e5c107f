// Finds the farm of a job that declares no pattern, and the next one when that ends. Its limit is the `workers` knob.

import { hasExited, readUptimeSeconds } from '@scansion/procfs';
import {
  addTaskCounts,
  FARM_FOCUS,
  hostFocus,
  type Knob,
  type KnobValue,
  type Pattern,
  type TaskCount,
  type TaskSpan,
  taskFocus,
} from '@scansion/protocol';
import type { Interval, Sweep, ValuesByFocus } from '../../monitor/meter.ts';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import type { Driver, DriverJob, DriverKind } from '../driver.ts';
import type { Candidate, FarmKind, MasterFinder } from './master.ts';
import { ProcessFarm } from './process-farm.ts';
import { TaskLog } from './task-log.ts';

const MOST_STRAGGLERS = 100;
const LIST_AGE_SHARE = 0.1;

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
  readonly #log = new TaskLog();
  readonly #stragglers = new Set<string>();
  #listed = { tasks: this.#log.longest, atSeconds: 0 };
  /** Since boot. */
  #jobStartSeconds: number | undefined;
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
      this.#farm = chosen && new ProcessFarm(chosen.process, chosen.drive(), this.#log, this.#job.publish);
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

  *take({ atSeconds }: Interval): ValuesByFocus {
    // The list is kept whole each time that it is sent, so a long job sends it ever more seldom.
    if (atSeconds - this.#listed.atSeconds > Math.max(2, LIST_AGE_SHARE * atSeconds)) this.#listTasks();
    const values = this.#farm?.take() ?? {};
    if ('farm.cpuCores' in values) yield [FARM_FOCUS, { ...values, 'farm.generation': this.#generation }];
    const straggler = this.#farm?.straggler(values);
    if (straggler && this.#stragglers.size < MOST_STRAGGLERS) this.#stragglers.add(straggler.name);
    if (straggler && this.#stragglers.has(straggler.name)) {
      const alone = { 'task.aloneShare': straggler.aloneShare };
      yield* [
        [hostFocus(this.#job.hostName), alone],
        [taskFocus(straggler.name), alone],
      ] satisfies ValuesByFocus;
    }
  }

  takeSpans(): TaskSpan[] {
    return this.#farm?.takeSpans() ?? [];
  }

  close(): void {
    this.#earlierTasks = this.taskCount;
    this.#farm?.close();
    this.#farm = undefined;
    this.#listTasks();
  }

  standAside(): void {
    this.close();
  }

  #listTasks(): void {
    const [tasks, atSeconds] = [this.#log.longest, this.#job.nowSeconds()];
    if (tasks === this.#listed.tasks) return;
    this.#listed = { tasks, atSeconds };
    this.#jobStartSeconds ??= readUptimeSeconds() - atSeconds;
    const originSeconds = this.#jobStartSeconds;
    const rows = tasks.map(({ argv, ...task }) => ({
      ...task,
      name: this.#log.nameOf({ argv, program: task.program }),
      startSeconds: Math.max(0, task.startSeconds - originSeconds),
    }));
    this.#job.channel.put('longestTasks', rows);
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
