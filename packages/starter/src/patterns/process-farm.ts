// A running program that nobody changed, seen as a farm: its children are the tasks.
import { readStat, readUptimeSeconds, TICKS_PER_SECOND } from '@scansion/procfs';
import {
  type Knob,
  type KnobObstacle,
  type MetricValues,
  type Pattern,
  shiftSpan,
  type TaskCount,
  type TaskSpan,
} from '@scansion/protocol';
import { greatest, minus, NO_USAGE, sum, type Usage } from '../monitor/usage.ts';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import { adviceOn } from './obstacles.ts';
import { TaskMeter } from './task-meter.ts';
import { TaskPeak } from './task-peak.ts';

const WORKERS_PER_CORE = 8;
const MOST_WORKERS = 4096;
const STEP_MS = 5;
/** For a step that could not be taken. */
const RETRY_MS = 100;

/** What differs from one kind of master to the next. */
export interface FarmDriver {
  readonly program: string;
  /** The limit that holds now. Zero if there is none, or it is not known. */
  readonly workers: number;
  /** The limit that was last asked for. */
  requested: number;
  /** Why there is no knob, for as long as there is none. */
  readonly obstacle: KnobObstacle;
  readonly hasOwnLimit?: boolean;
  readonly warning?: string;
  /** Called at each sweep with the master and its descendants. Says whether the limit can be changed. */
  inspect(members: Set<WatchedProcess>): boolean;
  /** The tasks that run now, and the workers that are taken, if that is more. */
  listTasks(): { tasks: number[]; busy?: number };
  noteStarts?(started: number, running: number): void;
  /** Moves the limit towards the request, if it can at this moment. */
  step(): void;
  /** The limit to go back to if the starter dies. */
  setFallback(workers: number | undefined): void;
}

function startOf(pid: number): number | undefined {
  const stat = readStat(pid);
  return stat && stat.startTicks / TICKS_PER_SECOND;
}

export class ProcessFarm {
  readonly master: WatchedProcess;
  readonly #driver: FarmDriver;
  readonly #tasks = new TaskMeter();
  readonly #peak = new TaskPeak();
  readonly #onChange: () => void;
  /** Turns our monotonic clock into the one that process start times use. */
  readonly #bootOffsetSeconds = readUptimeSeconds() - performance.now() / 1000;
  #max = 0;
  #tunable = false;
  #polledWorkers: number;
  #timer: NodeJS.Timeout | undefined;
  #used: Usage | undefined;
  #taken: { used: Usage; atMs: number } | undefined;

  constructor(master: WatchedProcess, driver: FarmDriver, onChange: () => void) {
    this.master = master;
    this.#driver = driver;
    this.#onChange = onChange;
    this.#polledWorkers = driver.workers;
    this.#poll();
  }

  get pattern(): Pattern {
    const { program, obstacle, hasOwnLimit } = this.#driver;
    if (this.#tunable) return { kind: 'farm', program };
    return { kind: 'farm', program, obstacle, advice: adviceOn(obstacle, program, hasOwnLimit) };
  }

  get taskCount(): TaskCount {
    return this.#tasks.count;
  }

  get knob(): Knob | undefined {
    if (!this.#tunable) return undefined;
    const { workers: value, requested, warning } = this.#driver;
    const max = Math.max(this.#max, value);
    return { name: 'workers', value, requested, min: 1, max, available: true, ...(warning && { warning }) };
  }

  request(workers: number): void {
    if (!this.#tunable) return;
    this.#driver.requested = workers;
    this.#onChange();
    this.#poll();
  }

  setFallback(workers: number | undefined): void {
    this.#driver.setFallback(workers);
  }

  /** `processes` has parents before their children. `bound` is the user's own limit on the workers. */
  look(processes: WatchedProcess[], usableCores: number, bound: number | undefined): void {
    const members = new Set([this.master]);
    for (const watched of processes) if (watched.parent && members.has(watched.parent)) members.add(watched);
    this.#tunable = this.#driver.inspect(members);
    this.#max = Math.max(
      this.#max,
      this.#driver.workers,
      Math.min(bound ?? 0, MOST_WORKERS),
      Math.ceil(usableCores) * WORKERS_PER_CORE,
    );
    const used = sum([...members].map(({ inAll }) => inAll));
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
      ...(this.#driver.workers > 0 && { 'farm.workers': this.#driver.workers }),
      ...(this.#peak.bytes > 0 && this.#tasks.hasFinishedAny && { 'farm.taskPeakBytes': this.#peak.bytes }),
      'farm.cpuCores': gain.cpuSeconds / seconds,
      ...(!this.master.closed && { 'farm.bytesPerSecond': (gain.readBytes + gain.writeBytes) / seconds }),
    };
  }

  /** On our monotonic clock. */
  takeSpans(): TaskSpan[] {
    return this.#tasks.takeSpans().map((span) => shiftSpan(span, -this.#bootOffsetSeconds));
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #poll(): void {
    clearTimeout(this.#timer);
    const driver = this.#driver;
    const { tasks, busy } = driver.listTasks();
    const started = this.#tasks.look(performance.now() / 1000 + this.#bootOffsetSeconds, tasks, startOf, busy);
    if (started > 0) driver.noteStarts?.(started, tasks.length);
    if (this.#tunable) this.#peak.look(this.#tasks.oldest);
    if (this.#tunable) driver.step();
    const moved = driver.workers !== this.#polledWorkers;
    this.#polledWorkers = driver.workers;
    if (moved) this.#onChange();
    const soonestMs = moved ? STEP_MS : driver.requested === driver.workers ? Infinity : RETRY_MS;
    this.#timer = setTimeout(() => this.#poll(), Math.min(soonestMs, this.#tasks.pollSeconds * 1000));
  }
}
