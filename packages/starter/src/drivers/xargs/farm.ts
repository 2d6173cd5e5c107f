// xargs as a farm: its -P is the `workers` knob.
import { basename } from 'node:path';
import { classifyBlock, readChildren, readIfAlive, readWchan, type Stat } from '@scansion/procfs';
import type { Watchdog } from '../../process/watchdog.ts';
import { ChildWatch } from '../farms/children.ts';
import type { FarmKind, Master, Obstacle } from '../farms/master.ts';
import { parseXargsOptions } from './options.ts';
import { XargsSignals } from './signals.ts';
import { WATCHDOG_VERBS } from './watchdog-verbs.ts';

const ADVICE = {
  'one-task': 'This xargs has no -n, so one task takes all the input. To share it out, run it with -n 1 -P {value}.',
  'may-rely-on-order':
    'This xargs has no -P, so its tasks may rely on their order. If they do not, run it with -P {value}.',
  'no-limit': 'This xargs has -P 0, so it has no limit to change. To give it one, run it with -P {value}.',
  'not-gnu':
    "This xargs cannot be changed while it runs: it is not GNU's, and a signal would kill it. Next time, run it with -P {value}.",
  'unsafe-to-signal':
    'This xargs cannot be changed while it runs: it cannot be signalled safely here. Next time, run it with -P {value}.',
};

export const xargs: FarmKind = ({ watchdog }) => {
  watchdog.addVerbs(WATCHDOG_VERBS);
  return {
    recognise(process) {
      const { stat, argv } = process;
      if (stat.name !== 'xargs' || basename(argv[0] ?? '') !== 'xargs') return undefined;
      const isParallel = parseXargsOptions(argv).workers !== undefined;
      return { process, isParallel, drive: () => new Xargs(stat, argv, watchdog) };
    },
  };
};

class Xargs implements Master {
  readonly program = 'xargs';
  workers: number;
  requested: number;
  readonly #xargs: Stat;
  readonly #signals: XargsSignals;
  readonly #children = new ChildWatch();
  readonly #givenWorkers: number | undefined;
  /** Without -n or its like, one task may hold all the input, and more workers would find nothing to do. */
  #hasManyTasks: boolean;
  #tasksSeen = 0;
  #obeys = false;
  #fallback: number | undefined;
  #crowdedLooks = 0;
  /** The children that it had when it was found, and those of them that proved not to be its tasks. */
  readonly #early: Set<number>;
  readonly #strangers = new Set<number>();

  constructor(xargs: Stat, argv: string[], watchdog: Watchdog) {
    const options = parseXargsOptions(argv);
    this.#xargs = xargs;
    this.#signals = new XargsSignals(xargs, options.inputFile, watchdog);
    this.#givenWorkers = options.workers;
    this.#hasManyTasks = options.splitsInput;
    this.workers = this.requested = options.workers ?? 1;
    this.#early = new Set(readChildren(xargs.pid, xargs.pid));
  }

  get obstacle(): Obstacle {
    const reason = this.#whyFixed;
    return { reason, advice: ADVICE[reason] };
  }

  get #whyFixed(): keyof typeof ADVICE {
    if (!this.#hasManyTasks) return 'one-task';
    if (!this.#givenWorkers) return this.#givenWorkers === undefined ? 'may-rely-on-order' : 'no-limit';
    return this.#signals.isGnu ? 'unsafe-to-signal' : 'not-gnu';
  }

  get warning(): string | undefined {
    if (this.#givenWorkers !== 1 || this.workers !== 1) return undefined;
    return 'This xargs ran one task at a time. With more, their output may interleave and their order may change.';
  }

  inspect(): boolean {
    this.#obeys ||= Boolean(this.#givenWorkers) && this.#hasManyTasks && this.#signals.obeys;
    return this.#obeys;
  }

  listTasks(): { tasks: number[]; busy?: number } {
    const { pid } = this.#xargs;
    if (classifyBlock(readWchan(pid, pid), 'S') === 'child') {
      return { tasks: this.#withoutStrangers(readChildren(pid, pid)) };
    }
    const stat = readIfAlive(this.#xargs);
    const tasks = stat ? this.#withoutStrangers(this.#children.list(pid)) : [];
    // A worker is taken while xargs starts its next task, which with tiny tasks is much of the time.
    return { tasks, busy: tasks.length + Number(stat?.state === 'R' && tasks.length < this.workers) };
  }

  noteStarts(started: number, running: number): void {
    this.#tasksSeen += started;
    this.#hasManyTasks ||= this.#tasksSeen > 1;
    // An xargs that keeps starting tasks above our count has been signalled by someone else.
    const isCrowded = this.#obeys && running > this.workers && this.requested === this.workers;
    this.#crowdedLooks = isCrowded ? this.#crowdedLooks + 1 : 0;
    if (this.#crowdedLooks >= 3) this.workers = this.requested = running;
  }

  step(): void {
    const direction = this.requested > this.workers ? 1 : -1;
    if (this.requested !== this.workers && this.#signals.step(direction)) this.workers += direction;
    // With no trial, the watchdog finishes what was asked for, which may be the way back from one.
    this.#signals.owe((this.#fallback ?? this.requested) - this.workers);
  }

  setFallback(workers: number | undefined): void {
    this.#fallback = workers;
    this.#signals.owe((workers ?? this.requested) - this.workers);
  }

  /** In `xargs < <(producer)`, xargs inherits a child. It shows as one too many, and is the oldest. */
  #withoutStrangers(children: number[]): number[] {
    const tasks = children.filter((pid) => !this.#strangers.has(pid));
    const excess = this.workers > 0 && this.workers === (this.#givenWorkers ?? 1) ? tasks.length - this.workers : 0;
    for (const pid of tasks.slice(0, Math.max(0, excess))) if (this.#early.has(pid)) this.#strangers.add(pid);
    return tasks.filter((pid) => !this.#strangers.has(pid));
  }
}
