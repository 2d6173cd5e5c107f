// Whose the processes on the cards are. README.md explains why a pid alone does not say so in a container.
import { existsSync, readlinkSync } from 'node:fs';
import { attempt, readDescriptors, type Stat } from '@scansion/procfs';
import { DRIVER_FILES } from './feed.ts';
import type { CardReading } from './reading.ts';

/** The kernel gives the first pid namespace this number. */
const HOST_NAMESPACE = 'pid:[4026531836]';

export type Owner = 'job' | 'other' | 'unknown';

/** What can be seen of this machine's processes. */
export interface Evidence {
  isHostNamespace: boolean;
  /** What it has open: the files that only CUDA uses, others of the driver's, or none. Undefined if there are none to open. */
  opened(pid: number): 'cuda' | 'driver' | 'nothing' | undefined;
}

export function readEvidence(): Evidence {
  const hasFiles = DRIVER_FILES.some((path) => existsSync(path));
  return {
    isHostNamespace: attempt(() => readlinkSync('/proc/self/ns/pid')) === HOST_NAMESPACE,
    opened(pid) {
      if (!hasFiles) return undefined;
      const paths = [...readDescriptors(pid).values()];
      if (paths.some((path) => /^\/dev\/(nvidia-uvm|dxg)/.test(path))) return 'cuda';
      return paths.some((path) => path.startsWith('/dev/nvidia')) ? 'driver' : 'nothing';
    },
  };
}

export class Owners {
  readonly #evidence: Evidence;
  /** By the driver's pid, for as long as the driver lists it: the job's own pid, or null for another's process. */
  readonly #settled = new Map<number, number | null>();

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
  }

  ownerOf(driverPid: number): Owner {
    const pid = this.#settled.get(driverPid);
    return pid === undefined ? 'unknown' : pid === null ? 'other' : 'job';
  }

  /** The job's processes that the driver lists. Where its pids are the host's, which is which is a guess. */
  get pids(): Set<number> {
    return new Set([...this.#settled.values()].filter((pid) => pid !== null));
  }

  /** `processes` are the job's, parents first. What is on a `reserved` card is taken to be the job's before all else. */
  update(
    cards: CardReading[],
    processes: Pick<Stat, 'pid' | 'parentPid' | 'forkedOnly'>[],
    reserved: CardReading[],
  ): void {
    const { isHostNamespace, opened } = this.#evidence;
    const pidsOn = (some: CardReading[]) =>
      new Set(some.flatMap(({ processes }) => processes?.map(({ pid }) => pid) ?? []));
    const listed = pidsOn(cards);
    for (const pid of this.#settled.keys()) if (!listed.has(pid)) this.#settled.delete(pid);
    const fresh = () => [...listed].filter((pid) => !this.#settled.has(pid));
    for (const pid of fresh()) {
      if (processes.some((each) => each.pid === pid) && (isHostNamespace || opened(pid) !== 'nothing'))
        this.#settled.set(pid, pid);
    }
    if (fresh().length === 0) return;

    const matched = this.pids;
    const isTranslated = isHostNamespace || [...this.#settled].some(([driverPid, pid]) => driverPid === pid);
    // A fork has its parent's files and no context. A parent of ranks has asked whether there are cards, and uses none.
    const launchers = new Set(processes.flatMap(({ pid, parentPid }) => (matched.has(pid) ? parentPid : [])));
    const clients = (isTranslated ? [] : processes)
      .filter(({ pid }) => !matched.has(pid) && !launchers.has(pid) && opened(pid) === 'cuda')
      .filter(({ forkedOnly, parentPid }) => !forkedOnly || opened(parentPid) !== 'cuda')
      .reverse();
    const onReserved = pidsOn(reserved);
    const candidates = reserved.length > 0 ? fresh().filter((pid) => onReserved.has(pid)) : fresh();
    for (const pid of fresh()) {
      const at = candidates.indexOf(pid);
      if (clients.length === 0 || at < 0) this.#settled.set(pid, null);
      else if (candidates.length <= clients.length) this.#settled.set(pid, clients[at]?.pid ?? null);
    }
  }
}
