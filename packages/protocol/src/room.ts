// The room that hosts have for a new job.

import type { Resources } from './answers/fields.ts';
import type { Host } from './answers/hosts.ts';
import { parseCpuList } from './cpu-list.ts';

/** One busy thread measures a little under one core. */
const CORE_SLACK = 0.1;

export const isInTouch = ({ state }: Pick<Host, 'state'>) => state === 'idle' || state === 'busy';
export const isOpen = ({ state, draining }: Host) => state === 'idle' && !draining;

/** The whole cores that the owner's work takes. */
export const ownerCoresOf = ({ cores, load }: Host) => Math.floor(load.cpu * cores + CORE_SLACK);

/** Most hosts and jobs have none, and then no such field. */
export const withGpus = (gpus: number | undefined) => (gpus ? { gpus } : {});

function total(parts: Resources[]): Resources {
  const sum = (key: keyof Resources) => parts.reduce((all, part) => all + (part[key] ?? 0), 0);
  return { cores: sum('cores'), memoryBytes: sum('memoryBytes'), ...withGpus(sum('gpus')) };
}

export const reservedOn = ({ jobs }: Host) => total(jobs);

/** What the machine can still give: what it has available, less what the pool's jobs are yet to take of that. */
export const spareBytesOf = ({ load, untouchedBytes = 0 }: Host) =>
  Math.max(0, load.memoryAvailableBytes - untouchedBytes);

/** Those that no pool job has, and that nothing uses. */
export const freeCardsOn = ({ load, jobs }: Host) =>
  (load.cards ?? []).filter(({ uuid, isInUse }) => !isInUse && !jobs.some(({ cards }) => cards?.includes(uuid)));

/** What neither the owner's work nor the pool's jobs take. The matchmaker and every screen go by this. */
export function freeOn(host: Host): Resources {
  const reserved = reservedOn(host);
  return {
    cores: Math.max(0, host.cores - ownerCoresOf(host) - reserved.cores),
    memoryBytes: Math.max(0, Math.min(host.memoryBytes - reserved.memoryBytes, spareBytesOf(host))),
    // A batch system tells only how many it has.
    ...withGpus(host.load.cards ? freeCardsOn(host).length : Math.max(0, (host.gpus ?? 0) - (reserved.gpus ?? 0))),
  };
}

/** The hosts of each machine. */
export function byMachine(hosts: Host[]): Host[][] {
  const machines = new Map<string | Host, Host[]>();
  for (const host of hosts) {
    const key = host.kernel?.bootId || host;
    machines.set(key, [...(machines.get(key) ?? []), host]);
  }
  return [...machines.values()];
}

/** What several agents offer counts once. One that offers more than there is means it, and is taken at its word. */
function sizeOfMachine(hosts: Host[]): Resources {
  const offered = total(hosts);
  if (hosts.length === 1) return offered;
  const coresByCpu = new Map<number, number>();
  for (const { cpus, cores } of hosts) {
    const list = parseCpuList(cpus) ?? [];
    for (const cpu of list) coresByCpu.set(cpu, Math.max(1, cores / list.length, coresByCpu.get(cpu) ?? 0));
  }
  const cores = Math.round([...coresByCpu.values()].reduce((sum, each) => sum + each, 0));
  const memoryBytes = Math.max(...hosts.map((host) => Math.max(host.memoryBytes, host.kernel?.memoryBytes ?? 0)));
  return { ...offered, cores: Math.min(offered.cores, cores), memoryBytes: Math.min(offered.memoryBytes, memoryBytes) };
}

function freeOnMachine(hosts: Host[]): Resources {
  const [size, free] = [sizeOfMachine(hosts), total(hosts.map(freeOn))];
  const reserved = total(hosts.flatMap(({ jobs }) => jobs));
  // Agents that share CPUs each see the owner's load, and see each other's jobs as more of it.
  const takenCores = Math.max(reserved.cores, ...hosts.map((host) => host.cores - freeOn(host).cores));
  const availableBytes = Math.max(...hosts.map(spareBytesOf));
  return {
    ...free,
    cores: Math.max(0, Math.min(free.cores, size.cores - takenCores)),
    memoryBytes: Math.max(0, Math.min(free.memoryBytes, size.memoryBytes - reserved.memoryBytes, availableBytes)),
  };
}

/** What the hosts that are in touch offer. */
export function sizeOfPool(hosts: Host[]): Resources {
  return total(byMachine(hosts.filter(isInTouch)).map(sizeOfMachine));
}

/** Only what a new job could have. */
export function freeInPool(hosts: Host[]): Resources {
  return total(byMachine(hosts.filter(isOpen)).map(freeOnMachine));
}
