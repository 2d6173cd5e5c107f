// GNU make, the other clients of its jobserver, and GNU parallel as farms. They have a knob only when their slots are the starter's.
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import {
  classifyBlock,
  hasExited,
  readChildren,
  readDescriptors,
  readIfAlive,
  readThreadIds,
  readWchan,
  type Stat,
} from '@scansion/procfs';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import { ChildWatch } from './children.ts';
import type { Jobserver } from './jobserver.ts';
import type { FarmDriver } from './process-farm.ts';

export const isMake = ({ name, forkedOnly }: { name: string; forkedOnly: boolean }) =>
  /^g?make$/.test(name) && !forkedOnly;

export function isParallel({ stat, argv }: WatchedProcess): boolean {
  return !stat.forkedOnly && /^perl/.test(basename(argv[0] ?? '')) && basename(argv[1] ?? '') === 'parallel';
}

/** The -j on a command line: undefined if there is none, and 0 if it is no plain number. */
export function readJobsOption(words: string[]): number | undefined {
  const end = words.findIndex((word) => /^(:::|--$)/.test(word));
  for (const [index, word] of words.slice(0, end < 0 ? undefined : end).entries()) {
    const value = word.match(/^(?:-[Bdeiknqrstuvw]*j|-P|--jobs=?|--max-procs=?)(.*)$/)?.[1];
    if (value !== undefined) return Number((value || words[index + 1])?.match(/^\d+$/)?.[0] ?? 0);
  }
  return undefined;
}

abstract class SlotDriver implements FarmDriver {
  abstract readonly program: string;
  protected readonly master: WatchedProcess;
  protected readonly children = new ChildWatch();
  protected readonly givenWorkers: number | undefined;
  /** Undefined unless the master obeys it. A -j of its own overrides it. */
  protected readonly jobserver: Jobserver | undefined;

  constructor(master: WatchedProcess, jobserver: Jobserver | undefined, words = master.argv.slice(1)) {
    this.master = master;
    this.givenWorkers = readJobsOption(words);
    this.jobserver = this.givenWorkers === undefined ? jobserver : undefined;
  }

  abstract get workers(): number;
  abstract listTasks(): { tasks: number[] };

  get requested(): number {
    return this.jobserver?.requested ?? this.workers;
  }

  set requested(workers: number) {
    if (this.jobserver) this.jobserver.requested = workers;
  }

  get advice(): string {
    const without = this.givenWorkers === undefined ? '' : ', without its own -j';
    return `Next time, let it be tuned while it runs${without}: scansion run --jobserver {value} -- ${this.program} …`;
  }

  inspect(_members: Set<WatchedProcess>): boolean {
    return this.jobserver !== undefined;
  }

  step(): void {
    this.jobserver?.step();
  }
}

export class MakeDriver extends SlotDriver {
  readonly program = 'make';
  #tasksSeen = 0;
  /** Sub-makes, and the shells between them and the master, hand out work and are not tasks. */
  #managers = new Set<number>();

  constructor(master: WatchedProcess, jobserver: Jobserver | undefined) {
    const holdsPipe = jobserver && [...readDescriptors(master.stat.pid).values()].includes(jobserver.pipeName);
    super(master, holdsPipe ? jobserver : undefined);
  }

  /** A make with one long recipe would gain nothing from more workers, so no limit is claimed until a second. */
  get workers(): number {
    return this.jobserver?.slots ?? (this.#tasksSeen > 1 ? (this.givenWorkers ?? 1) : 0);
  }

  override inspect(members: Set<WatchedProcess>): boolean {
    this.#managers = new Set();
    for (const member of [...members].filter(({ stat }) => isMake(stat))) {
      for (let each: WatchedProcess | undefined = member; each; each = each.parent) this.#managers.add(each.stat.pid);
    }
    return super.inspect(members);
  }

  listTasks(): { tasks: number[] } {
    const { pid } = this.master.stat;
    const isManager = (child: Stat) => this.#managers.has(child.pid) || isMake(child);
    return { tasks: readIfAlive(this.master.stat) ? this.children.list(pid, [pid], isManager) : [] };
  }

  noteStarts(started: number): void {
    this.#tasksSeen += started;
  }
}

export class ParallelDriver extends SlotDriver {
  readonly program = 'parallel';

  get workers(): number {
    return this.jobserver?.requested ?? this.givenWorkers ?? availableParallelism();
  }

  /** parallel naps between looks at its tasks, and a slot stays taken until it has collected one and begun the next. */
  listTasks(): { tasks: number[]; busy?: number } {
    const stat = readIfAlive(this.master.stat);
    if (!stat) return { tasks: [] };
    const { pid, state } = stat;
    const waitsForInput = classifyBlock(readWchan(pid, pid), state) === 'pipeRead';
    const tasks = waitsForInput ? this.children.list(pid) : readChildren(pid, pid);
    return { tasks, busy: tasks.length + Number(state === 'R' && tasks.length < this.workers) };
  }
}

/**
 * A program other than make that works from the jobserver. ninja and cargo open the pipe anew, which shows it even
 * with one slot. Any other is known by the slots that are taken while no known farm runs, and by its many children.
 */
export function findClient(processes: WatchedProcess[], jobserver: Jobserver, hasKnownFarm: boolean) {
  const alive = processes.filter(({ stat }) => !stat.forkedOnly && !hasExited(stat));
  const outermost = alive.find(({ stat }) => isMake(stat) || /^(ninja|cargo)$/.test(stat.name));
  if (outermost && !isMake(outermost.stat) && jobserver.isOpenedBy(outermost.stat.pid)) return outermost;
  if (hasKnownFarm || !jobserver.hasLentSlots) return undefined;
  const children = new Map<WatchedProcess, number>();
  for (const { parent } of processes) if (parent) children.set(parent, (children.get(parent) ?? 0) + 1);
  const [parent, count = 0] = [...children].sort((a, b) => b[1] - a[1])[0] ?? [];
  return count > 1 ? parent : undefined;
}

export class ClientDriver extends SlotDriver {
  readonly program = this.master.stat.name;

  constructor(master: WatchedProcess, jobserver: Jobserver) {
    super(master, jobserver, []);
  }

  get workers(): number {
    return this.jobserver?.slots ?? 0;
  }

  listTasks(): { tasks: number[] } {
    const { pid } = this.master.stat;
    const threadIds = readIfAlive(this.master.stat) ? readThreadIds(pid) : [];
    return { tasks: this.children.list(pid, threadIds) };
  }
}
