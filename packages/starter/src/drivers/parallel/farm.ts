// GNU parallel as a farm. Under --jobserver it reads its limit from a file, again whenever the file's time moves on.
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { classifyBlock, hasVariable, readChildren, readIfAlive, readVariable, readWchan } from '@scansion/procfs';
import type { Launch } from '../../monitor/meter.ts';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import { changeVariable } from '../../process/inheritance.ts';
import type { FarmKind, Obstacle } from '../farms/master.ts';
import { type Jobserver, jobserverFor } from '../jobserver/jobserver.ts';
import { readJobsOption } from '../jobserver/makeflags.ts';
import { inheritedVariable, startsWithMake, textOf } from '../jobserver/offer.ts';
import { SlotMaster } from '../jobserver/slot-master.ts';

/** Tasks may be too brief, or too private, to show their environment. */
const PARALLEL_START_SECONDS = 5;
const NOT_PASSED = 'The slots of --jobserver did not reach this parallel. Next time, give it -j "$SCANSION_JOBS".';

export const parallel: FarmKind = (job) => {
  const jobserver = jobserverFor(job);
  if (jobserver && job.launch) offerLimit(job.launch, jobserver);
  return {
    recognise(process) {
      const [interpreter = '', script = ''] = process.argv;
      if (!/^perl/.test(basename(interpreter)) || basename(script) !== 'parallel') return undefined;
      return { process, isParallel: true, drive: () => new Parallel(process, jobserver) };
    },
  };
};

/** A variable that the command does not need could change what it does. */
function offerLimit({ argv, inheritance }: Launch, { limit }: Jobserver): void {
  const text = textOf(argv);
  if (startsWithMake(argv) || !/\b(env_)?parallel\b/.test(text)) return;
  // Our --jobs would outrank the job's own in PARALLEL, and let several at once through the lock that `sem` is.
  const ownJobs = readJobsOption(inheritedVariable(inheritance, 'PARALLEL').split(/\s+/));
  if (ownJobs !== undefined || /\bsem\b|--semaphore|\bPARALLEL=/.test(text)) return;
  // parallel takes options from this as it does from PARALLEL, which Makefiles and scripts use for their own ends.
  changeVariable(inheritance, 'PARALLEL_CSH', (old) => `--jobs ${limit.replace(/[^\w/.-]/g, '\\$&')} ${old}`);
}

class Parallel extends SlotMaster {
  readonly program = 'parallel';
  #hasBegun = false;

  constructor(process: WatchedProcess, offered: Jobserver | undefined) {
    super(process, offered);
    const { argv, stat } = process;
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

  override get obstacle(): Obstacle {
    const obstacle = super.obstacle;
    return obstacle.reason === 'slots-not-passed' ? { ...obstacle, advice: NOT_PASSED } : obstacle;
  }

  /** parallel naps between looks at its tasks, and a slot stays taken until it has collected one and begun the next. */
  listTasks(): { tasks: number[]; busy?: number } {
    const stat = readIfAlive(this.process.stat);
    if (!stat) return { tasks: [] };
    const { pid, state } = stat;
    const waitsForInput = classifyBlock(readWchan(pid, pid), state) === 'pipeRead';
    const tasks = waitsForInput ? this.children.list(pid) : readChildren(pid, pid);
    // It first starts processes of its own, to learn how many it may have.
    this.#hasBegun ||=
      this.process.ageSeconds > PARALLEL_START_SECONDS ||
      tasks.some((task) => hasVariable(task, `PARALLEL_PID=${pid}`));
    if (!this.#hasBegun) return { tasks: [] };
    return { tasks, busy: tasks.length + Number(state === 'R' && tasks.length < this.workers) };
  }
}
