// What the monitor knows of everything that it measures besides the job's use of CPU, memory and I/O.
import type { MetricValues } from '@scansion/protocol';
import type { JobProcesses } from '../process/family.ts';
import type { Inheritance } from '../process/inheritance.ts';
import type { Watchdog } from '../process/watchdog.ts';
import type { Channel } from './channel.ts';
import type { HostMeter } from './host.ts';
import type { WatchedProcess } from './watched-process.ts';

/** How the job is about to be started. */
export interface Launch {
  argv: string[];
  /** What it inherits, which may still be added to. */
  inheritance: Inheritance;
  /** How many tasks the user lets it run at once, if the starter is to hand out the slots. */
  slots: number | undefined;
  /** Where the files that are loaded into jobs are installed, and where builds of them are kept. */
  probes: { mpiSource: string; nodeAgent: string; python: string; cache: string };
}

/** What a meter or a driver is made from. That happens before the job starts. */
export interface WatchedJob {
  channel: Channel;
  family: JobProcesses;
  watchdog: Watchdog;
  hostName: string;
  /** The job's private one, if it could be made. */
  directory: string | undefined;
  /** The user's own upper bounds, by knob. */
  max: Readonly<Record<string, number>>;
  /** Undefined for a job that was attached to. */
  launch: Launch | undefined;
  nowSeconds(): number;
}

/** One reading of the job's tree. Parents come before their children. */
export interface Sweep {
  /** With those that have exited and wait to be collected. */
  processes: WatchedProcess[];
  alive: WatchedProcess[];
  host: HostMeter;
  /** Since the sweep before. */
  seconds: number;
}

/** The time that one sample covers. */
export interface Interval {
  /** Its end, on the job's clock. */
  atSeconds: number;
  seconds: number;
  jobCores: number;
  /** The part of those that was system time. */
  systemCores: number;
}

export type ValuesByFocus = Iterable<[focus: string, values: MetricValues]>;

export interface Meter {
  /** What it cannot measure here, and why, in sentences. */
  readonly unavailable?: readonly string[];
  /** Called before each sample, and a few more times as the job starts. */
  look?(sweep: Sweep): void;
  take?(interval: Interval): ValuesByFocus;
  /** The CPU time that it has spent on request since the last call, which counts against the search's budget. */
  takeCostSeconds?(): number;
  close?(): void;
}
