// A farm run task by task, whose frames go to a real analysis, and whose knob the automatic tuner may turn. For tests and benchmarks.
import { FARM_FOCUS, hostFocus, type Knob, type KnobValue, type MetricValues } from '@scansion/protocol';
import { JobAnalysis, type Observation } from './index.ts';
import type { Rule } from './rules/index.ts';

export interface Workload {
  workers: number;
  cores: number;
  taskSeconds: number;
  /** The share of a task that computes; the rest waits. */
  cpuShare: number;
  /** How much tasks differ, and how much the machine's speed does from second to second. */
  noise: number;
  /** The deviation of the logarithm of task times, and that of the machine's speed over tens of seconds. */
  taskSpread: number;
  wander: number;
  /** With a `threads` knob, each task computes on this many. */
  threads?: number;
  seed: number;
  tasksLeft: number;
  /** Cores that other programs take. */
  otherCores: number;
  /** How many times longer a task takes when this many run at once. */
  slowdown: (busy: number) => number;
  generation: number;
  paused: boolean;
  hasKnob: boolean;
  warns: boolean;
  max: Record<string, number>;
  obeys: boolean;
  countsTasks: boolean;
  starter: string;
  /** Replaces what the host would report. */
  host: MetricValues;
  grant?: Observation['grant'];
  fallbacks?: Observation['fallbacks'];
}

const XZ: Workload = {
  workers: 1,
  cores: 2,
  taskSeconds: 0.5,
  cpuShare: 1,
  noise: 0.03,
  taskSpread: 0,
  wander: 0,
  seed: 1,
  tasksLeft: Infinity,
  otherCores: 0,
  slowdown: () => 1,
  generation: 1,
  paused: false,
  hasKnob: true,
  warns: true,
  max: {},
  obeys: true,
  countsTasks: true,
  starter: 'a',
  host: {},
};

export class SimulatedFarm {
  readonly load: Workload;
  readonly frames: Observation[] = [];
  analysis: JobAnalysis;
  seconds = 0;
  #requested: number;
  #peakMemoryBytes = 0;
  /** All tasks advance alike, so each ends when the work done for each has reached its mark. The first to end is last. */
  #tasks: { mark: number; startSeconds: number }[] = [];
  #progress = 0;
  #wandered = 0;
  /** For each second, the work that it would have done on a steady machine, in tasks. */
  readonly done: number[] = [];

  constructor(rules: readonly Rule[], load: Partial<Workload> = {}) {
    this.load = { ...XZ, ...load };
    this.analysis = new JobAnalysis({ rules });
    this.#requested = this.load.workers;
  }

  get headline() {
    const totals = { wallSeconds: this.seconds, cpuSeconds: this.seconds };
    return this.analysis.headline({ state: 'running', exitCode: null, totals });
  }

  run(seconds: number): this {
    for (let second = 0; second < seconds; second++) {
      this.#send(this.#sample());
      const action = this.analysis.steer(this.seconds);
      if (action) this.turn(action.to, action.knob);
    }
    return this;
  }

  /** Those that finished in the last so many seconds. */
  tasksDone(seconds: number): number {
    const samples = this.frames.filter((frame) => frame.samples).slice(-seconds);
    return samples.reduce((total, frame) => total + (frame.samples?.[FARM_FOCUS]?.['farm.tasksPerSecond'] ?? 0), 0);
  }

  /** Runs until the newest action has its verdict. */
  conclude() {
    while (this.analysis.actions.at(-1)?.verdict === 'pending') this.run(1);
    return this.analysis.actions.at(-1);
  }

  tune(value: KnobValue, recommendation?: string): this {
    this.analysis.begin({ knob: 'workers', value, recommendation, who: 'ada', atSeconds: this.seconds });
    return this.turn(value);
  }

  apply(): this {
    const advised = this.analysis.recommendation;
    if (!advised) throw new Error('There is no recommendation to apply');
    return this.tune(advised.to, advised.id);
  }

  undo(): this {
    const request = { undoes: this.analysis.undoable ?? 0, who: 'ada', atSeconds: this.seconds };
    return this.turn(this.analysis.begin(request).action.to);
  }

  /** The starter's part in a change. */
  turn(value: KnobValue, knob = 'workers'): this {
    if (knob === 'threads') this.load.threads = Number(value);
    else this.#requested = Number(value);
    if (this.load.obeys) this.load.workers = this.#requested;
    this.#send(undefined, this.seconds + 0.05);
    return this;
  }

  #send(samples: Observation['samples'], atSeconds = this.seconds): void {
    const { starter, workers, hasKnob, paused, warns, max, grant, fallbacks } = this.load;
    const bounds = { min: 1, max: 64, available: true, ...(warns && { warning: 'Output may interleave.' }) };
    const knobs: Knob[] = hasKnob ? [{ name: 'workers', value: workers, requested: this.#requested, ...bounds }] : [];
    const { threads } = this.load;
    if (threads) knobs.push({ name: 'threads', value: threads, requested: threads, min: 1, max: 64, available: true });
    const pattern = { kind: 'farm' as const, program: 'xargs', advice: 'Next time, add -P {value}.' };
    this.#peakMemoryBytes = Math.max(this.#peakMemoryBytes, samples?.[hostFocus(starter)]?.['memory.bytes'] ?? 0);
    const totals = { cpuSeconds: 0, peakMemoryBytes: this.#peakMemoryBytes };
    const frame = { starter, host: starter, atSeconds, samples, pattern, knobs, paused, max, grant, fallbacks, totals };
    this.frames.push(frame);
    this.analysis.observe(frame);
  }

  /** A factor near 1, about normal on the logarithm. */
  #jitter(deviation = this.load.noise): number {
    const uniform = () => {
      this.load.seed = (Math.imul(this.load.seed, 1664525) + 1013904223) >>> 0;
      return this.load.seed / 2 ** 32;
    };
    return Math.exp(deviation * 2 * (uniform() + uniform() + uniform() - 1.5));
  }

  #sample(): Observation['samples'] {
    const { load } = this;
    const [freeCores, machineSpeed] = [load.cores - load.otherCores, this.#jitter()];
    const times: number[] = [];
    let [started, busy, cpu, waiting, work] = [0, 0, 0, 0, 0];
    this.#wandered = 0.9 * this.#wandered + Math.log(this.#jitter(load.wander * Math.sqrt(1 - 0.9 ** 2)));
    const hostSpeed = machineSpeed * Math.exp(this.#wandered);
    for (let left = load.paused ? 0 : 1; left > 0; ) {
      for (; this.#tasks.length < load.workers && load.tasksLeft > 0; load.tasksLeft--, started++) {
        const size = this.#jitter(Math.hypot(load.noise, load.taskSpread)) / Math.exp(load.taskSpread ** 2 / 2);
        const task = { mark: this.#progress + load.taskSeconds * size, startSeconds: this.seconds + 1 - left };
        this.#tasks.splice(this.#tasks.findLastIndex(({ mark }) => mark > task.mark) + 1, 0, task);
      }
      const [count, next] = [this.#tasks.length, this.#tasks.at(-1)];
      if (!next) break;
      const wanted = count * load.cpuShare * (load.threads ?? 1);
      const speed = (Math.min(1, freeCores / wanted) * hostSpeed) / load.slowdown(count);
      const untilEnd = (next.mark - this.#progress) / speed;
      const seconds = Math.min(left, untilEnd);
      busy += count * seconds;
      cpu += Math.min(wanted, freeCores) * seconds;
      waiting += Math.max(0, wanted - freeCores) * seconds;
      work += count * speed * seconds;
      this.#progress += speed * seconds;
      left -= seconds;
      if (seconds < untilEnd) break;
      this.#tasks.pop();
      times.push(this.seconds + 1 - left - next.startSeconds);
    }
    this.done.push(work / hostSpeed / load.taskSeconds);
    this.seconds++;
    const mean = times.reduce((total, time) => total + time / times.length, 0);
    const deviation = Math.sqrt(times.reduce((total, time) => total + (time - mean) ** 2 / times.length, 0));
    const timed = times.length > 0 && { 'farm.taskSeconds': mean, 'farm.taskDeviationSeconds': deviation };
    return {
      [hostFocus(load.starter)]: {
        'sample.seconds': 1,
        'job.paused': Number(load.paused),
        'cpu.cores': cpu,
        'cpu.usableCores': load.cores,
        'code.unseenCores': 0,
        'cpu.waitingThreads': waiting,
        'blocked.timer': busy * (1 - load.cpuShare),
        'memory.bytes': busy * 1e8,
        'host.idleCores': Math.max(0, freeCores - cpu),
        'host.memoryAvailableBytes': 1e10,
        ...((load.threads ?? 1) > 1 && { 'team.blasThreads': busy * (load.threads ?? 1) }),
        ...load.host,
      },
      [FARM_FOCUS]: {
        'farm.generation': load.generation,
        'farm.workers': load.workers,
        'farm.busyWorkers': busy,
        'farm.tasksStarted': started,
        'farm.cpuCores': cpu,
        'farm.bytesPerSecond': work * 1e6,
        ...(load.countsTasks && { 'farm.tasksPerSecond': times.length, ...timed }),
      },
    };
  }
}
