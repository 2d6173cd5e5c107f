// A driver recognises something in a job's processes, offers its knobs, sets them, and counts its finished work.
import type { Knob, KnobValue, Pattern, TaskCount, TaskSpan } from '@scansion/protocol';
import type { Meter, Sweep, WatchedJob } from '../monitor/meter.ts';

export interface DriverJob extends WatchedJob {
  /** Publishes the driver's pattern and knobs now. That is done anyway after each `look` and `set`. */
  publish(): void;
  /** The program has taken over its pattern and its knobs' names, so every later driver stands aside at once. */
  displaceLater(): void;
}

export interface Driver extends Omit<Meter, 'look' | 'takeCostSeconds'> {
  /** `isOutranked` if an earlier driver has the job's pattern. */
  look?(sweep: Sweep, isOutranked: boolean): void;
  readonly pattern?: Pattern | undefined;
  /** It has the job's pattern, but the program publishes that itself. */
  readonly isDeclared?: boolean;
  /** Those that can be set now. One that leaves the list is published as unavailable. */
  readonly knobs?: readonly Knob[];
  /** Called only for one of `knobs`, with a value in its range. */
  set?(knob: string, value: KnobValue): void;
  /**
   * By knob, the values to go back to from the changes that are on trial. It comes before the `set` that is to be
   * tried. The watchdog should be told, in case the starter dies.
   */
  setFallbacks?(fallbacks: Readonly<Record<string, KnobValue>>): void;
  /** Since the job began. */
  readonly taskCount?: TaskCount | null;
  /** The tasks since the last call, on the clock of `performance.now()`, in seconds. */
  takeSpans?(): TaskSpan[];
  /** Lets go of the job until the next look. */
  standAside?(): void;
}

/** Called once, before the job starts. */
export type DriverKind = (job: DriverJob) => Driver | Promise<Driver>;
