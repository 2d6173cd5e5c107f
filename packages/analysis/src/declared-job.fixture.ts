// A program that declares its pattern, given as its steady flow at each setting, under the automatic tuner. For tests only.
import { FARM_FOCUS, hostFocus, type MetricValues, type Pattern, patternFocus } from '@scansion/protocol';
import { JobAnalysis, type Observation } from './index.ts';
import type { Rule } from './rules/index.ts';

type Settings = Record<string, number>;

interface Program {
  pattern: Pattern;
  settings: Settings;
  flow(settings: Settings): { cores: number; farm: MetricValues; stages?: Record<string, MetricValues> };
}

const CORES = 2;

function farmValues(workers: number, tasksPerSecond: number, taskSeconds: number): MetricValues {
  const counts = { 'farm.generation': 1, 'farm.workers': workers, 'farm.busyWorkers': tasksPerSecond * taskSeconds };
  const rates = { 'farm.tasksStarted': tasksPerSecond, 'farm.tasksPerSecond': tasksPerSecond };
  return { ...counts, ...rates, 'farm.taskSeconds': taskSeconds, 'farm.taskDeviationSeconds': taskSeconds / 10 };
}

/** Each message costs a worker 50 µs and the master 20 µs. */
export function chunkedFarm(itemSeconds: number, chunk: number, masterItemSeconds = 0): Program {
  return {
    pattern: { kind: 'farm', program: 'app' },
    settings: { workers: CORES, chunk },
    flow({ workers = 1, chunk = 1 }) {
      const [taskSeconds, masterSeconds] = [itemSeconds + 50e-6 / chunk, masterItemSeconds + 20e-6 / chunk];
      const rate = Math.min(Math.min(workers, CORES) / taskSeconds, 1 / masterSeconds);
      const messages = { 'farm.itemsPerMessage': chunk, 'farm.messageSeconds': 50e-6 };
      const use = { 'farm.masterShare': rate * masterSeconds, 'farm.cpuCores': rate * taskSeconds };
      return { cores: rate * taskSeconds, farm: { ...farmValues(workers, rate, taskSeconds), ...messages, ...use } };
    },
  };
}

/** A divide and conquer of size 1e9, whose leaves are as large as the cutoff. */
export function dividedWork(itemSeconds: number, cutoff: number): Program {
  return {
    pattern: { kind: 'divide-and-conquer', program: 'app' },
    settings: { workers: CORES, cutoff },
    flow({ workers = 1, cutoff = 1 }) {
      const { cores, farm } = chunkedFarm(itemSeconds, cutoff).flow({ workers, chunk: cutoff });
      return { cores, farm: { ...farm, 'farm.totalTasks': 1e9 } };
    },
  };
}

/** `usefulReplicas` stands for something outside the job that serves only so many at once. */
export function pipeline(secondsByStage: Record<string, number>, cpuShare = 0, usefulReplicas = Infinity): Program {
  const names = Object.keys(secondsByStage);
  return {
    pattern: { kind: 'pipeline', program: 'app', stages: names },
    settings: Object.fromEntries(names.map((name) => [`replicas.${name}`, 1])),
    flow(settings) {
      const stages = Object.entries(secondsByStage).map(([name, seconds]) => {
        const replicas = settings[`replicas.${name}`] ?? 1;
        return { name, replicas, seconds: seconds * Math.max(1, replicas / usefulReplicas) };
      });
      const cpuSeconds = cpuShare * Object.values(secondsByStage).reduce((total, seconds) => total + seconds);
      const inBudget = (settings.workers ?? Infinity) / stages.reduce((total, { seconds }) => total + seconds, 0);
      const rate = Math.min(CORES / cpuSeconds, inBudget, ...stages.map(({ replicas, seconds }) => replicas / seconds));
      const values = stages.map(
        (one) => [patternFocus(one.name), farmValues(one.replicas, rate, one.seconds)] as const,
      );
      return { cores: rate * cpuSeconds, farm: values.at(-1)?.[1] ?? {}, stages: Object.fromEntries(values) };
    },
  };
}

export class DeclaredJob {
  readonly frames: Observation[] = [];
  readonly program: Program;
  analysis: JobAnalysis;
  seconds = 0;

  constructor(rules: readonly Rule[], program: Program, auto = true) {
    this.program = program;
    this.analysis = new JobAnalysis({ rules });
    this.analysis.setAuto(auto);
  }

  run(seconds: number): this {
    for (let second = 0; second < seconds; second++) {
      const { cores, farm, stages } = this.program.flow(this.program.settings);
      const job = {
        'sample.seconds': 1,
        'cpu.cores': cores,
        'cpu.usableCores': CORES,
        'host.idleCores': CORES - cores,
      };
      this.#send(++this.seconds, { [hostFocus('a')]: job, [FARM_FOCUS]: farm, ...stages });
      const action = this.analysis.steer(this.seconds);
      if (!action) continue;
      this.program.settings[action.knob] = Number(action.to);
      this.#send(this.seconds + 0.05);
    }
    return this;
  }

  #send(atSeconds: number, samples?: Observation['samples']): void {
    const knobs = Object.entries(this.program.settings).map(([name, value]) => {
      const bounds = /chunk|cutoff/.test(name) ? { min: 0, max: 1e5 } : { min: 1, max: 16 };
      return { name, value, requested: value, ...bounds, available: true };
    });
    const frame = { starter: 'a', host: 'a', atSeconds, samples, pattern: this.program.pattern, knobs, paused: false };
    this.frames.push(frame);
    this.analysis.observe(frame);
  }
}
