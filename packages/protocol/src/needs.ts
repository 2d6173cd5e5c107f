// What earlier runs say that a job will need.
import type { KnobValue } from './knobs.ts';

export interface Prediction {
  expected: number;
  low: number;
  high: number;
}

export interface PastRun {
  id: string;
  host: string;
  startedAt: number;
  seconds: number;
  cores: number;
  peakMemoryBytes: number | null;
  inputBytes: number | null;
  /** It was killed or cut short, so it would have needed at least this. */
  isLowerBound: boolean;
}

export interface Needs {
  /** How alike the runs are: the same command and inputs, the same program with other inputs, or only the same name. */
  level: 'same-command' | 'same-program' | 'same-name';
  runCount: number;
  /** The newest of them, newest first. */
  runs: PastRun[];
  /** `reserve` is what to set aside, with its margin. */
  memoryBytes: (Prediction & { reserve: number }) | null;
  cores: (Prediction & { reserve: number }) | null;
  seconds: Prediction | null;
  /** What this job would take on the hosts that have run it. */
  secondsByHost: { host: string; seconds: number }[];
  /** Whether input size predicted better than its absence, and was used. */
  usesInputSize: boolean;
  /** The settings that helped. */
  settings: { knob: string; value: KnobValue; gain: number; job: string }[];
}

/** The answer to `GET /jobs/JOB/needs`. */
export interface JobNeeds {
  /** From the runs before this one. */
  predicted: Needs | null;
  /** For the next run, with this one if it has ended. */
  next: Needs | null;
  requested: { cores: number | null; memoryBytes: number | null };
  /** So far, if it still runs. Null before it starts. */
  used: { cores: number; peakMemoryBytes: number | null; seconds: number } | null;
  /** Requests that are far from the model. */
  warnings: string[];
}
