// What a requirement or a rank can read about a host. Users' job files depend on these names: never rename one.
import type { Bindings, VariableInfo } from '@scansion/analysis/language';
import { format, type Host, type Unit } from '@scansion/protocol';
import type { Room } from './room.ts';

/** `varies` is for what changes by itself, so that waiting may help a host that fails on it. */
type HostVariable = VariableInfo & { varies?: true };

const string = (meaning: string): HostVariable => ({ type: 'string', meaning });
const number = (unit: Unit, meaning: string): HostVariable => ({ type: 'number', unit, meaning });
const varying = (unit: Unit, meaning: string): HostVariable => ({ ...number(unit, meaning), varies: true });

export const IDLE_SECONDS = 'host.idleSeconds';

export const VARIABLES: Record<string, HostVariable> = {
  'host.name': string("The host's name in the pool."),
  'host.machine': string("The machine's own name, which several hosts may share."),
  'host.arch': string("The processor's architecture as uname -m gives it, such as x86_64 or aarch64."),
  'host.cores': number('cores', 'Cores that the host offers.'),
  'host.memoryBytes': number('bytes', 'Memory that the host offers.'),
  'host.freeCores': varying('cores', "Cores that neither pool jobs nor the owner's work take."),
  'host.freeMemoryBytes': varying('bytes', 'Memory that a new job could have.'),
  'host.gpus': number('count', 'GPUs that the host offers.'),
  'host.freeGpus': varying('count', 'GPUs that neither pool jobs nor their owner have.'),
  'host.gpuMemoryBytes': number('bytes', 'The memory of its smallest GPU. Only the pool has it.'),
  'host.load': varying('share', "The owner's smoothed load, from 0 to 1."),
  'host.idleness': varying('share', "1 minus the owner's load."),
  [IDLE_SECONDS]: varying('seconds', 'Time since the host turned idle; 0 while it is not.'),
  'host.jobs': varying('count', 'Pool jobs on the host.'),
  'bench.float': number('count', 'Floating-point operations a second.'),
  'bench.integer': number('count', 'Integer operations a second.'),
  'bench.memory': number('bytes/s', 'Memory bandwidth.'),
  'bench.disk': number('bytes/s', 'Speed of the disk.'),
  'bench.link': number('bytes/s', 'Speed of the link to the server.'),
};

export const OPEN_GROUPS: Record<string, HostVariable> = {
  app: number('count', 'Runs an hour of this application benchmark.'),
  labels: string("The value of this label of the host's."),
};

export const CONSTANTS = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 };

export const GROUP_OF_LEVEL = { micro: 'bench', application: 'app' };

/** A variable that an expression reads, taken apart once so that a thousand hosts need not. */
export interface Variable extends HostVariable {
  name: string;
  group: string;
  key: string;
}

export function variableOf(name: string): Variable {
  const [group = '', ...rest] = name.split('.');
  return { ...(VARIABLES[name] ?? OPEN_GROUPS[group] ?? string('')), name, group, key: rest.join('.') };
}

export function idleSecondsOf({ state, stateSinceAt }: Host, at: number): number {
  return state === 'idle' ? Math.max(0, Math.floor((at - stateSinceAt) / 1000)) : 0;
}

export function valuesOf(host: Host, room: Room, at: number): Bindings {
  const values: Bindings = {
    'host.name': host.name,
    'host.machine': host.machine,
    'host.arch': host.arch,
    'host.cores': host.cores,
    'host.memoryBytes': host.memoryBytes,
    'host.freeCores': room.cores,
    'host.freeMemoryBytes': room.memoryBytes,
    'host.gpus': host.gpus ?? 0,
    'host.freeGpus': room.gpus ?? 0,
    'host.load': host.load.cpu,
    'host.idleness': 1 - host.load.cpu,
    [IDLE_SECONDS]: idleSecondsOf(host, at),
    'host.jobs': room.jobs,
  };
  const sizes = host.load.cards?.flatMap(({ memoryBytes }) => memoryBytes ?? []) ?? [];
  if (sizes.length > 0) values['host.gpuMemoryBytes'] = Math.min(...sizes);
  for (const { name, level, score } of host.benchmarks.results) {
    if (score !== null) values[`${GROUP_OF_LEVEL[level]}.${name}`] = score;
  }
  for (const [key, value] of Object.entries(host.labels)) values[`labels.${key}`] = value;
  return values;
}

function hasTried({ group, key }: Variable, { benchmarks }: Host): boolean {
  return benchmarks.results.some(({ name, level }) => name === key && GROUP_OF_LEVEL[level] === group);
}

/** Whether the value may change with nobody doing anything. A benchmark that is yet to run counts. */
export function mayChange(variable: Variable, host: Host): boolean {
  const { varies, group, key } = variable;
  if (group !== 'bench' && group !== 'app') return varies === true;
  return !hasTried(variable, host) || host.benchmarks.running === key || host.benchmarks.due.includes(key);
}

/** "host.cores is 4", or why there is no value. */
export function describeReading(variable: Variable, host: Host, value: Bindings[string]): string {
  const { name, group, key, unit = 'count' } = variable;
  if (typeof value === 'number') {
    // A share is shown as an expression would write it.
    return `${name} is ${format(value, unit === 'cores' || unit === 'share' ? 'count' : unit)}`;
  }
  if (value !== undefined) return `${name} is "${value}"`;
  if (group === 'labels') return `it has no label ${key}`;
  if (group === 'host') return `it has no ${name}`;
  return hasTried(variable, host) ? `its ${key} benchmark failed` : `it has not run the benchmark ${key} yet`;
}
