// GNU make, ninja, the other clients of its jobserver, and GNU parallel as farms.
// They have a knob only when their slots are the starter's.
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import {
  attempt,
  classifyBlock,
  hasExited,
  hasVariable,
  readArguments,
  readChildren,
  readIfAlive,
  readThreadIds,
  readWchan,
  type Stat,
} from '@scansion/procfs';
import type { KnobObstacle } from '@scansion/protocol';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import { ChildWatch } from './children.ts';
import type { Jobserver } from './jobserver.ts';
import { flagsOf, jobserverOf, readJobsOption } from './makeflags.ts';
import type { FarmDriver } from './process-farm.ts';
import { programHas } from './slot-offer.ts';

/** A look that falls between one task's end and the next one's start may see both. */
const CROWDED_LOOKS = 3;
/** Tasks may be too brief, or too private, to show their environment. */
const PARALLEL_START_SECONDS = 5;

export const isMake = ({ name, forkedOnly }: { name: string; forkedOnly: boolean }) =>
  /^g?make$/.test(name) && !forkedOnly;

export function isParallel({ stat, argv }: WatchedProcess): boolean {
  return !stat.forkedOnly && /^perl/.test(basename(argv[0] ?? '')) && basename(argv[1] ?? '') === 'parallel';
}

export const isNinja = ({ name, forkedOnly }: Stat) => /^ninja(-build)?$/.test(name) && !forkedOnly;

/** As the process was started with it. One that is not set reads as empty. */
function readVariable(pid: number, name: string): string {
  const entries = attempt(() => readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0'));
  return entries?.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1) ?? '';
}

abstract class SlotDriver implements FarmDriver {
  abstract readonly program: string;
  protected readonly master: WatchedProcess;
  protected readonly children = new ChildWatch();
  /** Its own -j, which outranks any jobserver. */
  protected givenWorkers: number | undefined;
  protected readonly makeflags: string;
  /** The job's, whether or not the master obeys it. */
  protected readonly offered: Jobserver | undefined;
  protected obeys = false;
  #crowdedLooks = 0;

  constructor(master: WatchedProcess, offered: Jobserver | undefined) {
    this.master = master;
    this.givenWorkers = readJobsOption(master.argv.slice(1));
    this.makeflags = readVariable(master.stat.pid, 'MAKEFLAGS');
    this.offered = offered;
  }

  abstract listTasks(): { tasks: number[] };
  /** Its limit when no -j and no jobserver gives it one. */
  protected abstract get usualWorkers(): number;

  get workers(): number {
    return this.jobserver?.slots ?? this.ownWorkers;
  }

  /** Zero for slots that it shares with others, and for a limit that its tasks have shown to be wrong. */
  protected get ownWorkers(): number {
    if (this.#crowdedLooks >= CROWDED_LOOKS) return 0;
    return this.givenWorkers ?? (this.hasOtherJobserver ? 0 : this.usualWorkers);
  }

  protected get jobserver(): Jobserver | undefined {
    return this.obeys ? this.offered : undefined;
  }

  protected get hasOtherJobserver(): boolean {
    return jobserverOf(this.makeflags) !== undefined && !this.offered?.isNamedIn(this.makeflags);
  }

  get requested(): number {
    return this.jobserver?.requested ?? this.workers;
  }

  set requested(workers: number) {
    if (this.jobserver) this.jobserver.requested = workers;
  }

  get hasOwnLimit(): boolean {
    return this.givenWorkers !== undefined;
  }

  get obstacle(): KnobObstacle {
    if (!this.hasOwnLimit && this.hasOtherJobserver) return 'other-jobserver';
    if (!this.offered) return 'no-jobserver';
    return this.hasOwnLimit ? 'own-limit' : 'slots-not-passed';
  }

  inspect(_members: Set<WatchedProcess>): boolean {
    return this.obeys;
  }

  /** A limit may come from a Makefile or a profile, which only the count of its tasks shows. */
  noteStarts(_started: number, running: number): void {
    if (this.obeys || this.ownWorkers === 0) return;
    this.#crowdedLooks = running > this.ownWorkers ? this.#crowdedLooks + 1 : 0;
  }

  step(): void {
    this.jobserver?.step();
  }

  setFallback(workers: number | undefined): void {
    this.jobserver?.setFallback(workers);
  }
}

/** A sub-make with a -j of its own holds one slot, as any task does. */
const sharesSlots = (make: Stat) => isMake(make) && readJobsOption(readArguments(make.pid) ?? []) === undefined;

export class MakeDriver extends SlotDriver {
  readonly program = 'make';
  #tasksSeen = 0;
  /** Sub-makes, and the shells between them and the master, hand out work and are not tasks. */
  #managers = new Set<number>();

  /** A make with one long recipe would gain nothing from more workers, so no limit is claimed until a second. */
  protected override get ownWorkers(): number {
    return this.#tasksSeen > 1 ? super.ownWorkers : 0;
  }

  protected get usualWorkers(): number {
    // A make that is told of a jobserver, and cannot reach it, runs one task at a time.
    return jobserverOf(this.makeflags) ? 1 : (readJobsOption(flagsOf(this.makeflags)) ?? 1);
  }

  override inspect(members: Set<WatchedProcess>): boolean {
    this.#managers = new Set();
    for (const member of members) {
      if (member === this.master || !sharesSlots(member.stat)) continue;
      const line: WatchedProcess[] = [];
      for (let each: WatchedProcess | undefined = member; each && each !== this.master; each = each.parent)
        line.push(each);
      if (line.every(({ stat }) => !isMake(stat) || sharesSlots(stat))) {
        for (const { stat } of line) this.#managers.add(stat.pid);
      }
    }
    // make opens a fifo a moment after its start, and lets go of the pipe if its Makefile sets -j.
    const isOffered = !this.hasOwnLimit && this.offered?.isNamedIn(this.makeflags) === true;
    this.obeys = isOffered && (this.offered?.isHeldBy(this.master.stat.pid) ?? this.obeys);
    return this.obeys;
  }

  listTasks(): { tasks: number[] } {
    const { pid } = this.master.stat;
    const isManager = (child: Stat) => this.#managers.has(child.pid) || sharesSlots(child);
    return { tasks: readIfAlive(this.master.stat) ? this.children.list(pid, [pid], isManager) : [] };
  }

  override noteStarts(started: number, running: number): void {
    this.#tasksSeen += started;
    super.noteStarts(started, running);
  }
}

export class ParallelDriver extends SlotDriver {
  readonly program = 'parallel';
  #hasBegun = false;

  constructor(master: WatchedProcess, offered: Jobserver | undefined) {
    super(master, offered);
    const { argv, stat } = master;
    const [ours = '', own = ''] = ['PARALLEL_CSH', 'PARALLEL'].map((name) =>
      argv.includes('--plain') ? '' : readVariable(stat.pid, name),
    );
    const namesFile = (words: string) => offered !== undefined && words.includes(offered.limitFile);
    this.obeys = this.hasOwnLimit ? argv.some(namesFile) : namesFile(ours.replace(/\\(.)/g, '$1'));
    this.givenWorkers ??= readJobsOption(own.split(/\s+/));
  }

  override get workers(): number {
    return this.jobserver?.requested ?? this.ownWorkers;
  }

  protected get usualWorkers(): number {
    return availableParallelism();
  }

  protected override get hasOtherJobserver(): boolean {
    return false;
  }

  /** parallel naps between looks at its tasks, and a slot stays taken until it has collected one and begun the next. */
  listTasks(): { tasks: number[]; busy?: number } {
    const stat = readIfAlive(this.master.stat);
    if (!stat) return { tasks: [] };
    const { pid, state } = stat;
    const waitsForInput = classifyBlock(readWchan(pid, pid), state) === 'pipeRead';
    const tasks = waitsForInput ? this.children.list(pid) : readChildren(pid, pid);
    // It first starts processes of its own, to learn how many it may have.
    this.#hasBegun ||=
      this.master.ageSeconds > PARALLEL_START_SECONDS || tasks.some((task) => hasVariable(task, `PARALLEL_PID=${pid}`));
    if (!this.#hasBegun) return { tasks: [] };
    return { tasks, busy: tasks.length + Number(state === 'R' && tasks.length < this.workers) };
  }
}

export class NinjaDriver extends SlotDriver {
  readonly program = 'ninja';
  readonly #isClient = programHas(`/proc/${this.master.stat.pid}/exe`, '--jobserver-') !== false;

  /** ninja's own guess. */
  protected get usualWorkers(): number {
    const cores = availableParallelism();
    return cores + (cores > 2 ? 2 : 1);
  }

  protected override get hasOtherJobserver(): boolean {
    return this.#isClient && super.hasOtherJobserver;
  }

  override get obstacle(): KnobObstacle {
    return this.#isClient ? super.obstacle : 'no-jobserver-client';
  }

  /** It opens the pipe only once it has read its build file. Kitware's ninja keeps to the descriptors that it was given. */
  override inspect(): boolean {
    const { offered } = this;
    if (this.obeys || !offered || !this.#isClient || this.hasOwnLimit) return this.obeys;
    this.obeys = offered.isOpenedBy(this.master.stat.pid) || offered.hasLentSlots;
    return this.obeys;
  }

  listTasks(): { tasks: number[] } {
    return { tasks: readIfAlive(this.master.stat) ? this.children.list(this.master.stat.pid) : [] };
  }
}

/**
 * Another program that works from the jobserver. cargo opens the pipe anew, which shows it even
 * with one slot. Any other is known by the slots that are taken while no known farm runs, and by its many children.
 */
export function findClient(processes: WatchedProcess[], jobserver: Jobserver, hasKnownFarm: boolean) {
  const alive = processes.filter(({ stat }) => !stat.forkedOnly && !hasExited(stat));
  const outermost = alive.find(({ stat }) => isMake(stat) || isNinja(stat) || stat.name === 'cargo');
  if (outermost?.stat.name === 'cargo' && jobserver.isOpenedBy(outermost.stat.pid)) return outermost;
  if (hasKnownFarm || !jobserver.hasLentSlots) return undefined;
  const children = new Map<WatchedProcess, number>();
  for (const { parent } of processes) if (parent) children.set(parent, (children.get(parent) ?? 0) + 1);
  const [parent, count = 0] = [...children].sort((a, b) => b[1] - a[1])[0] ?? [];
  return count > 1 ? parent : undefined;
}

export class ClientDriver extends SlotDriver {
  readonly program = this.master.stat.name;

  constructor(master: WatchedProcess, jobserver: Jobserver) {
    super(master, jobserver);
    this.obeys = true;
  }

  protected get usualWorkers(): number {
    return 0;
  }

  listTasks(): { tasks: number[] } {
    const { pid } = this.master.stat;
    const threadIds = readIfAlive(this.master.stat) ? readThreadIds(pid) : [];
    return { tasks: this.children.list(pid, threadIds) };
  }
}
