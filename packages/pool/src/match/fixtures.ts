// Hosts and jobs for the tests and the benchmark.
import type { Allocation, Host, JobSpec, Load, Needs } from '@scansion/protocol';
import type { Waiting } from './waiting.ts';

export const GiB = 2 ** 30;

type Scores = Record<string, number | null>;
type HostSketch = Partial<Omit<Host, 'load'>> & { load?: Partial<Load>; micro?: Scores; app?: Scores };

/** By default idle and empty, with 4 cores and 16 GiB. */
export function aHost(name: string, { load, micro = {}, app = {}, ...rest }: HostSketch = {}): Host {
  const results = (level: 'micro' | 'application', scores: Scores) =>
    Object.entries(scores).map(([name, score]) => ({ name, level, score, round: 0, note: null }));
  return {
    name,
    machine: name,
    arch: 'x86_64',
    processor: '',
    cores: 4,
    cpus: '0-3',
    memoryBytes: 16 * GiB,
    labels: {},
    enforces: { memory: false, cores: false },
    state: 'idle',
    stateSinceAt: 0,
    lastHeardAt: 0,
    draining: false,
    load: {
      cpu: 0,
      poolCpu: 0,
      memory: 0,
      memoryAvailableBytes: 1024 * GiB,
      disk: 0,
      networkBytesPerSecond: 0,
      ...load,
    },
    jobs: [],
    reports: { samples: 0, sent: 0 },
    benchmarks: { results: [...results('micro', micro), ...results('application', app)], running: null, due: [] },
    ...rest,
  };
}

type JobSketch = Partial<Allocation & Pick<JobSpec, 'name' | 'command' | 'require' | 'rank' | 'benchmark'>> & {
  secondsByHost?: Needs['secondsByHost'];
  /** What its earlier runs reached. */
  peakBytes?: number;
  directory?: string;
};

/** By default it asks for 1 core and 1 GiB. */
export function aJob(id: string, sketch: JobSketch = {}): Waiting {
  const {
    cores = 1,
    memoryBytes = GiB,
    coresFrom = 'request',
    memoryFrom = 'request',
    secondsByHost,
    peakBytes,
    directory,
    ...rest
  } = sketch;
  const unset = { require: [], rank: null, benchmark: null, labels: {}, directory: null, auto: false };
  const unknown = { runs: [], cores: null, seconds: null, usesInputSize: false, settings: [] };
  const known = {
    secondsByHost: secondsByHost ?? [],
    memoryBytes: peakBytes ? { expected: peakBytes, low: peakBytes, high: memoryBytes, reserve: memoryBytes } : null,
  };
  return {
    id,
    spec: { name: id, command: ['true'], cores, memoryBytes, ...unset, ...rest },
    allocation: { cores, memoryBytes, coresFrom, memoryFrom },
    predicted: secondsByHost || peakBytes ? { level: 'same-command', runCount: 1, ...unknown, ...known } : null,
    directory,
  };
}

/** The host once the job has started on it, with the reservation that the server makes. */
export function withJob(host: Host, { id, spec, allocation }: Waiting): Host {
  const cores = Math.min(allocation.cores, host.cores);
  const memoryBytes = Math.min(allocation.memoryBytes, host.memoryBytes);
  return { ...host, jobs: [...host.jobs, { id, name: spec.name, cores, memoryBytes }] };
}
