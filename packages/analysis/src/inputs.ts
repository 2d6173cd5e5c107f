// What the caller tells an analysis. Every time counts from the job's start.
import type {
  GpuAccount,
  JobState,
  Knob,
  KnobValue,
  Pattern,
  Probe,
  Profile,
  Samples,
  Status,
} from '@scansion/protocol';
import type { MemoryGrant } from './grant.ts';

/** The measurements in one starter's frame. */
export interface SampleFrame {
  starter: string;
  host: string;
  atSeconds: number;
  samples?: Samples | undefined;
}

/** A frame, with its starter's status as it stands after that frame. */
export interface Observation extends SampleFrame {
  /** As in the starter's identity. */
  task?: number | undefined;
  guestOf?: string | undefined;
  /** Whether this is its last frame. */
  isLast?: boolean;
  name?: string;
  labels?: Record<string, string>;
  pattern: Pattern | null;
  knobs: readonly Knob[];
  paused: boolean;
  /** By knob, the most that the user lets a rule ask for. */
  max?: Record<string, number> | undefined;
  grant?: MemoryGrant | undefined;
  /** As in its status. */
  fallbacks?: Status['fallbacks'] | undefined;
  taskCount?: Status['taskCount'] | undefined;
  totals?: Status['totals'] | undefined;
  leadProcess?: Status['leadProcess'] | undefined;
  stalledWaits?: Status['stalledWaits'] | undefined;
  samplingObstacle?: Status['samplingObstacle'] | undefined;
  /** The finer measurements that are on, and the latest profiles. */
  probes?: readonly Probe[] | undefined;
  profiles?: readonly Profile[] | undefined;
  /** The phase that the program said it began during this frame. */
  phase?: string | undefined;
}

/** Who the automatic tuner's actions are by. */
export const AUTO = 'auto';

interface Actor {
  who: string;
  atSeconds: number;
}

export interface ChangeRequest extends Actor {
  knob: string;
  value: KnobValue;
  /** The id of the recommendation that this applies. */
  recommendation?: string | undefined;
  why?: string | undefined;
}

interface UndoRequest extends Actor {
  /** The id of the action to reverse. */
  undoes: number;
}

export type ActionRequest = ChangeRequest | UndoRequest;

/** What a headline needs to know that frames do not say. */
export interface JobFacts {
  state: JobState;
  exitCode: number | null;
  outOfMemory?: boolean;
  /** Why an attached job has no exit code. */
  reason?: 'detached' | 'unseen' | undefined;
  totals: { wallSeconds: number; cpuSeconds: number };
  gpu?: GpuAccount | null;
}
