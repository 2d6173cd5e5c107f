// One running xargs, seen as a farm: its children are the tasks, and its -P is the `workers` knob.
import {
  classifyBlock,
  hasExited,
  readChildren,
  readIfAlive,
  readStat,
  readUptimeSeconds,
  readWchan,
  TICKS_PER_SECOND,
} from '@scansion/procfs';
import type { Knob, MetricValues, Pattern } from '@scansion/protocol';
import type { WatchedProcess } from '../monitor/tree.ts';
import { greatest, minus, NO_USAGE, plus, type Usage } from '../monitor/usage.ts';
import { TaskMeter } from './task-meter.ts';
import { XargsDriver } from './xargs-driver.ts';
import { parseXargsOptions } from './xargs-options.ts';

const WORKERS_PER_CORE = 8;
const STEP_MS = 5;
const UNSPLIT = 'This xargs has no -n, so one task takes all the input. To share it out, run it with -n 1 -P {value}.';
const INTERLEAVING =
  'This xargs ran one task at a time. With more, their output may interleave and their order may change.';

export class XargsFarm {
  readonly master: WatchedProcess;
  readonly #driver: XargsDriver;
  readonly #tasks = new TaskMeter();
  readonly #onChange: () => void;
  readonly #givenWorkers: number | undefined;
  /** Turns our monotonic clock into the one that process start times use. */
  readonly #bootOffsetSeconds = readUptimeSeconds() - performance.now() / 1000;
  #workers: number;
  #requested: number;
  #max = 0;
  #tunable = false;
  /** Without -n or its like, one task may hold all the input, and more workers would find nothing to do. */
  #hasManyTasks: boolean;
  #tasksSeen = 0;
  #timer: NodeJS.Timeout | undefined;
  #crowdedLooks = 0;
  /** The children that it had when it was found, and those of them that proved not to be its tasks. */
  readonly #early: Set<number>;
  readonly #strangers = new Set<number>();
  #used: Usage | undefined;
  #taken: { used: Usage; atMs: number } | undefined;

  constructor(master: WatchedProcess, onChange: () => void) {
    const options = parseXargsOptions(master.argv);
    this.master = master;
    this.#onChange = onChange;
    this.#driver = new XargsDriver(master.stat, options.inputFile);
    this.#givenWorkers = options.workers;
    this.#hasManyTasks = options.splitsInput;
    this.#workers = this.#requested = options.workers ?? 1;
    this.#early = new Set(readChildren(master.stat.pid, master.stat.pid));
    this.#poll();
  }

  get pattern(): Pattern {
    const pattern = { kind: 'farm', program: 'xargs' } as const;
    if (this.#tunable) return pattern;
    if (!this.#hasManyTasks) return { ...pattern, advice: UNSPLIT };
    const advice =
      this.#givenWorkers === undefined
        ? 'This xargs has no -P, so its tasks may rely on their order. If they do not, run it with -P {value}.'
        : 'This xargs cannot be changed while it runs. Next time, run it with -P {value}.';
    return { ...pattern, advice };
  }

  get knob(): Knob | undefined {
    if (!this.#tunable) return undefined;
    const knob = { name: 'workers', value: this.#workers, requested: this.#requested, min: 1, max: this.#max };
    return {
      ...knob,
      available: true,
      ...(this.#givenWorkers === 1 && this.#workers === 1 && { warning: INTERLEAVING }),
    };
  }

  request(workers: number): void {
    if (!this.#tunable) return;
    this.#requested = workers;
    this.#onChange();
    this.#poll();
  }

  /** `processes` has parents before their children. */
  look(processes: WatchedProcess[], usableCores: number): void {
    this.#tunable ||= Boolean(this.#givenWorkers) && this.#hasManyTasks && this.#driver.obeys;
    this.#max = Math.max(this.#max, this.#workers, Math.ceil(usableCores) * WORKERS_PER_CORE);
    const members = new Set([this.master]);
    for (const watched of processes) if (watched.parent && members.has(watched.parent)) members.add(watched);
    const used = [...members].reduce((total, each) => plus(total, plus(each.own, each.collected)), NO_USAGE);
    this.#used = greatest(this.#used ?? NO_USAGE, used);
    this.#taken ??= { used, atMs: performance.now() };
  }

  take(): MetricValues {
    const [used, taken, atMs] = [this.#used, this.#taken, performance.now()];
    // A farm that was found by this very sweep has nothing to tell yet.
    if (!used || !taken || atMs - taken.atMs < 200) return {};
    this.#poll();
    this.#taken = { used, atMs };
    const [gain, seconds] = [minus(used, taken.used), (atMs - taken.atMs) / 1000];
    return {
      ...this.#tasks.take(),
      ...(this.#workers > 0 && { 'farm.workers': this.#workers }),
      'farm.cpuCores': gain.cpuSeconds / seconds,
      ...(!this.master.closed && { 'farm.bytesPerSecond': (gain.readBytes + gain.writeBytes) / seconds }),
    };
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #poll(): void {
    clearTimeout(this.#timer);
    const { pid } = this.master.stat;
    const { children, isHandingOut } = this.#listChildren(pid);
    const tasks = this.#withoutStrangers(children);
    // A worker is taken while xargs starts its next task, which with tiny tasks is much of the time.
    const busy = tasks.length + Number(isHandingOut && tasks.length < this.#workers);
    const startOf = (task: number) => {
      const stat = readStat(task);
      return stat && stat.startTicks / TICKS_PER_SECOND;
    };
    const started = this.#tasks.look(performance.now() / 1000 + this.#bootOffsetSeconds, tasks, startOf, busy);
    this.#tasksSeen += started;
    this.#hasManyTasks ||= this.#tasksSeen > 1;
    if (started > 0 && this.#tunable) this.#confirm(tasks.length);
    const direction = this.#requested > this.#workers ? 1 : -1;
    const stepped = this.#requested !== this.#workers && this.#driver.step(direction);
    if (stepped) {
      this.#workers += direction;
      this.#onChange();
    }
    this.#timer = setTimeout(() => this.#poll(), stepped ? STEP_MS : this.#tasks.pollSeconds * 1000);
  }

  #listChildren(pid: number): { children: number[]; isHandingOut: boolean } {
    const children = readChildren(pid, pid);
    if (classifyBlock(readWchan(pid, pid), 'S') === 'child') return { children, isHandingOut: false };
    const master = readIfAlive(this.master.stat);
    // While xargs waits for input, the tasks that have ended stay on as its zombies.
    const isRunning = (child: number) => {
      const stat = readStat(child);
      return stat !== undefined && !hasExited(stat);
    };
    return { children: master ? children.filter(isRunning) : [], isHandingOut: master?.state === 'R' };
  }

  /** In `xargs < <(producer)`, xargs inherits a child. It shows as one too many, and is the oldest. */
  #withoutStrangers(children: number[]): number[] {
    const tasks = children.filter((pid) => !this.#strangers.has(pid));
    const excess = this.#workers > 0 && this.#workers === (this.#givenWorkers ?? 1) ? tasks.length - this.#workers : 0;
    for (const pid of tasks.slice(0, Math.max(0, excess))) if (this.#early.has(pid)) this.#strangers.add(pid);
    return tasks.filter((pid) => !this.#strangers.has(pid));
  }

  /** An xargs that keeps starting tasks above our count has been signalled by someone else. */
  #confirm(running: number): void {
    this.#crowdedLooks = running > this.#workers && this.#requested === this.#workers ? this.#crowdedLooks + 1 : 0;
    if (this.#crowdedLooks < 3) return;
    this.#workers = this.#requested = running;
    this.#max = Math.max(this.#max, running);
    this.#onChange();
  }
}
