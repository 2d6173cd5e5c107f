// The pool's idleness, with a short history that is kept in memory so that showing it costs no query.
import {
  freeInPool,
  type Host,
  type HostNow,
  isInTouch,
  isOpen,
  LOAD_TRAIL,
  type LoadStep,
  OVERVIEW_LIMITS,
  type Overview,
  type PoolGlance,
  sizeOfPool,
} from '@scansion/protocol';

type Loaded = Pick<Host, 'name' | 'state' | 'load'>;

const hundredths = (share: number) => Math.round(share * 100) / 100;

function stepOf(host: Loaded): LoadStep {
  return isInTouch(host) ? [hundredths(host.load.cpu), hundredths(host.load.poolCpu)] : null;
}

export class PoolTrail {
  #earlier = new Map<string, LoadStep[]>();
  #seconds = 0;

  /** Call it once a second. */
  tick(hosts: Loaded[]): void {
    if (++this.#seconds % LOAD_TRAIL.stepSeconds !== 0) return;
    const charted = hosts.length > OVERVIEW_LIMITS.charted ? [] : hosts;
    this.#earlier = new Map(charted.map((host) => [host.name, this.#loadsOf(host).slice(1 - LOAD_TRAIL.steps)]));
  }

  glance(hosts: Host[]): PoolGlance {
    return {
      hostCount: hosts.length,
      idleCount: hosts.filter((host) => isOpen(host) && host.jobs.length === 0).length,
      lostCount: hosts.filter(({ state }) => state === 'contact-lost').length,
      cores: sizeOfPool(hosts).cores,
      freeCores: freeInPool(hosts).cores,
      gpus: sizeOfPool(hosts).gpus ?? 0,
      freeGpus: freeInPool(hosts).gpus ?? 0,
      hosts: hosts.slice(0, OVERVIEW_LIMITS.hosts).map((host) => {
        const { name, state, draining, cores } = host;
        return { name, state, draining, cores, jobCount: host.jobs.length, loads: this.#loadsOf(host) };
      }),
    };
  }

  #loadsOf(host: Loaded): LoadStep[] {
    return [...(this.#earlier.get(host.name) ?? []), stepOf(host)];
  }
}

export function machineOf({ name, coreLoads }: HostNow): Overview['machine'] {
  const cores = coreLoads.at(-1)?.length;
  if (!cores) return null;
  const loads: LoadStep[] = [];
  for (let end = coreLoads.length; end > 0 && loads.length < LOAD_TRAIL.steps; end -= LOAD_TRAIL.stepSeconds) {
    const shares = coreLoads.slice(Math.max(0, end - LOAD_TRAIL.stepSeconds), end).flat();
    loads.unshift([hundredths(shares.reduce((sum, share) => sum + share, 0) / shares.length), 0]);
  }
  return { name, cores, loads };
}
