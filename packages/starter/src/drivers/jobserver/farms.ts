// The programs that can take their slots from a jobserver: GNU make, ninja, and any other that is seen to do so.
import { hasExited, readIfAlive, readThreadIds } from '@scansion/procfs';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import type { FarmKind } from '../farms/master.ts';
import { type Jobserver, jobserverFor } from './jobserver.ts';
import { isMake, Make } from './make.ts';
import { readJobsOption } from './makeflags.ts';
import { isNinja, Ninja } from './ninja.ts';
import { SlotMaster } from './slot-master.ts';

export const jobserverClients: FarmKind = (job) => {
  const jobserver = jobserverFor(job);
  return {
    recognise(process) {
      if (isNinja(process.stat)) return { process, isParallel: true, drive: () => new Ninja(process, jobserver) };
      if (!isMake(process.stat)) return undefined;
      const isParallel = jobserver !== undefined || readJobsOption(process.argv) !== undefined;
      return { process, isParallel, drive: () => new Make(process, jobserver) };
    },
    infer(processes, hasParallelFarm) {
      const process = jobserver && findClient(processes, jobserver, hasParallelFarm);
      return process && { process, isParallel: true, drive: () => new OtherClient(process, jobserver) };
    },
    endTrial: () => jobserver?.setFallback(undefined),
  };
};

/**
 * Another program that works from the jobserver. cargo opens the pipe anew, which shows it even
 * with one slot. Any other is known by the slots that are taken while no known farm runs, and by its many children.
 */
function findClient(processes: WatchedProcess[], jobserver: Jobserver, hasKnownFarm: boolean) {
  const alive = processes.filter(({ stat }) => !stat.forkedOnly && !hasExited(stat));
  const outermost = alive.find(({ stat }) => isMake(stat) || isNinja(stat) || stat.name === 'cargo');
  if (outermost?.stat.name === 'cargo' && jobserver.isOpenedBy(outermost.stat.pid)) return outermost;
  if (hasKnownFarm || !jobserver.hasLentSlots) return undefined;
  const children = new Map<WatchedProcess, number>();
  for (const { parent } of processes) if (parent) children.set(parent, (children.get(parent) ?? 0) + 1);
  const [parent, count = 0] = [...children].sort((a, b) => b[1] - a[1])[0] ?? [];
  return count > 1 ? parent : undefined;
}

class OtherClient extends SlotMaster {
  readonly program = this.process.stat.name;

  constructor(process: WatchedProcess, jobserver: Jobserver) {
    super(process, jobserver);
    this.obeys = true;
  }

  protected get usualWorkers(): number {
    return 0;
  }

  listTasks(): { tasks: number[] } {
    const { pid } = this.process.stat;
    const threadIds = readIfAlive(this.process.stat) ? readThreadIds(pid) : [];
    return { tasks: this.children.list(pid, threadIds) };
  }
}
