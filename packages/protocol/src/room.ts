// The room that hosts have for a new job.
import type { Host, Resources } from './pool.ts';

/** One busy thread measures a little under one core. */
const CORE_SLACK = 0.1;

export const isInTouch = ({ state }: Pick<Host, 'state'>) => state === 'idle' || state === 'busy';
export const isOpen = ({ state, draining }: Host) => state === 'idle' && !draining;

/** The whole cores that the owner's work takes. */
export const ownerCoresOf = ({ cores, load }: Host) => Math.floor(load.cpu * cores + CORE_SLACK);

function total(parts: Resources[]): Resources {
  const sum = (key: keyof Resources) => parts.reduce((all, part) => all + part[key], 0);
  return { cores: sum('cores'), memoryBytes: sum('memoryBytes') };
}

/** What neither the owner's work nor the pool's jobs take. */
export function freeOn(host: Host): Resources {
  const { cores, memoryBytes, load, jobs } = host;
  const reserved = total(jobs);
  return {
    cores: Math.max(0, cores - ownerCoresOf(host) - reserved.cores),
    memoryBytes: Math.max(0, Math.min(memoryBytes - reserved.memoryBytes, load.memoryAvailableBytes)),
  };
}

/** Only what a new job could have. */
export function freeInPool(hosts: Host[]): Resources {
  return total(hosts.filter(isOpen).map(freeOn));
}
