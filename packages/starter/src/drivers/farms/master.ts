// What differs from one kind of process farm to the next.
import type { KnobObstacle } from '@scansion/protocol';
import type { WatchedJob } from '../../monitor/meter.ts';
import type { WatchedProcess } from '../../monitor/watched-process.ts';

export interface Obstacle {
  reason: KnobObstacle;
  /** Why there is no knob, and what to do next time. `{value}` stands for a count of workers. */
  advice: string;
}

/** The process that starts a farm's tasks. */
export interface Master {
  readonly program: string;
  /** The limit that holds now. Zero if there is none, or it is not known. */
  readonly workers: number;
  /** The limit that was last asked for. */
  requested: number;
  /** Read only while the limit cannot be changed. */
  readonly obstacle?: Obstacle;
  readonly warning?: string;
  /** Called at each sweep with the master and its descendants. Says whether the limit can be changed. */
  inspect(members: Set<WatchedProcess>): boolean;
  /** The tasks that run now, and the workers that are taken, if that is more. */
  listTasks(): { tasks: number[]; busy?: number };
  noteStarts?(started: number, running: number): void;
  /** Moves the limit towards the request, if it can at this moment. */
  step(): void;
  /** The limit to go back to if the starter dies. */
  setFallback(workers: number | undefined): void;
}

export interface Candidate {
  process: WatchedProcess;
  /** Whether it was asked to work in parallel. Of `xargs dirname | xargs -P 4 work`, the second is the farm. */
  isParallel: boolean;
  drive(): Master;
}

export interface MasterFinder {
  /** Takes a live process that is more than a fork of its parent. */
  recognise(process: WatchedProcess): Candidate | undefined;
  /** A master that is known by the job as a whole, and goes before any that was recognised. */
  infer?(processes: WatchedProcess[], hasParallelFarm: boolean): Candidate | undefined;
  /** For a limit that outlasts its farm. */
  endTrial?(): void;
}

/** Called once, before the job starts. */
export type FarmKind = (job: WatchedJob) => MasterFinder;
