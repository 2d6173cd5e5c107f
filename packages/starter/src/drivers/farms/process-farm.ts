// A running program that nobody changed, seen as a farm: its children are the tasks.

import { readStat, readUptimeSeconds, TICKS_PER_SECOND } from '@scansion/procfs';
import {
  type Knob,
  type MetricValues,
  type Pattern,
  shiftSpan,
  type TaskCount,
  type TaskSpan,
} from '@scansion/protocol';
import { greatest, minus, NO_USAGE, sum, type Usage } from '../../monitor/usage.ts';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import type { Master } from './master.ts';
import type { TaskLog } from './task-log.ts';
import { TaskMeter } from './task-meter.ts';
import { TaskPeak } from './task-peak.ts';

const WORKERS_PER_CORE = 8;
const MOST_WORKERS = 4096;
const STEP_MS = 5;
/** For a step that could not be taken. */
const RETRY_MS = 100;

function startOf(pid: number): number | undefined {
  const stat = readStat(pid);
  return stat && stat.startTicks / TICKS_PER_SECOND;
}

export class ProcessFarm {
  readonly process: WatchedProcess;
  readonly #master: Master;
  readonly #tasks = new TaskMeter();
  readonly #peak = new TaskPeak();
  readonly #log: TaskLog;
  readonly #onChange: () => void;
  /** Turns our monotonic clock into the one that process start times use. */
  readonly #bootOffsetSeconds = readUptimeSeconds() - performance.now() / 1000;
  #max = 0;
  #tunable = false;
  #polledWorkers: number;
  #timer: NodeJS.Timeout | undefined;
  #used: Usage | undefined;
  #taken: { used: Usage; atMs: number } | undefined;

  constructor(process: WatchedProcess, master: Master, log: TaskLog, onChange: () => void) {
    this.#log = log;
    this.process = process;
    this.#master = master;
    this.#onChange = onChange;
    this.#polledWorkers = master.workers;
    this.#poll();
  }

  get pattern(): Pattern {
    const { program } = this.#master;
    const obstacle = this.#tunable ? undefined : this.#master.obstacle;
    return { kind: 'farm', program, ...(obstacle && { obstacle: obstacle.reason, advice: obstacle.advice }) };
  }

  get taskCount(): TaskCount {
    return this.#tasks.count;
  }

  get knob(): Knob | undefined {
    if (!this.#tunable) return undefined;
    const { workers: value, requested, warning } = this.#master;
    const max = Math.max(this.#max, value);
    return { name: 'workers', value, requested, min: 1, max, available: true, ...(warning && { warning }) };
  }

  request(workers: number): void {
    this.#master.requested = workers;
    this.#poll();
  }

  setFallback(workers: number | undefined): void {
    this.#master.setFallback(workers);
  }

  /** `processes` has parents before their children. `bound` is the user's own limit on the workers. */
  look(processes: WatchedProcess[], usableCores: number, bound: number | undefined): void {
    const members = new Set([this.process]);
    for (const watched of processes) if (watched.parent && members.has(watched.parent)) members.add(watched);
    this.#tunable = this.#master.inspect(members);
    this.#max = Math.max(
      this.#max,
      this.#master.workers,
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
      ...(this.#master.workers > 0 && { 'farm.workers': this.#master.workers }),
      ...(this.#peak.bytes > 0 && this.#tasks.hasFinishedAny && { 'farm.taskPeakBytes': this.#peak.bytes }),
      'farm.cpuCores': gain.cpuSeconds / seconds,
      ...(!this.process.closed && { 'farm.bytesPerSecond': (gain.readBytes + gain.writeBytes) / seconds }),
    };
  }

  /** The task that has run longest, while others have finished and their workers get no more. */
  straggler(values: MetricValues): { name: string; aloneShare: number } | undefined {
    const { 'farm.workers': workers = 0, 'farm.busyWorkers': busy = 0, 'farm.tasksStarted': started } = values;
    const name = this.#log.nameOfRunning(this.#tasks.oldest ?? 0);
    const isLeft = name && this.#tasks.hasFinishedAny && started === 0 && busy > 0 && workers - busy >= 0.5;
    return isLeft ? { name, aloneShare: 1 - busy / workers } : undefined;
  }

  /** On our monotonic clock. */
  takeSpans(): TaskSpan[] {
    return this.#tasks.takeSpans().map((span) => shiftSpan(span, -this.#bootOffsetSeconds));
  }

  close(): void {
    clearTimeout(this.#timer);
    // Its last tasks ended before it did, which was since the last look.
    this.#log.look(performance.now() / 1000 + this.#bootOffsetSeconds, new Map(), new Map());
  }

  #poll(): void {
    clearTimeout(this.#timer);
    const master = this.#master;
    const { tasks, busy } = master.listTasks();
    const atSeconds = performance.now() / 1000 + this.#bootOffsetSeconds;
    const started = this.#tasks.look(atSeconds, tasks, startOf, busy);
    this.#log.look(atSeconds, this.#tasks.running, this.#tasks.ended);
    if (started > 0) master.noteStarts?.(started, tasks.length);
    if (this.#tunable) this.#peak.look(this.#tasks.oldest);
    if (this.#tunable) master.step();
    const moved = master.workers !== this.#polledWorkers;
    this.#polledWorkers = master.workers;
    if (moved) this.#onChange();
    const soonestMs = moved ? STEP_MS : master.requested === master.workers ? Infinity : RETRY_MS;
    this.#timer = setTimeout(() => this.#poll(), Math.min(soonestMs, this.#tasks.pollSeconds * 1000));
  }
}
