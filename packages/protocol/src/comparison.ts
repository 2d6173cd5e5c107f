// Two runs side by side. A is the baseline, and what changed is said of B.

import type { CoreClass } from './account.ts';
import type { Severity } from './answers/findings.ts';
import type { JobSummary } from './answers/jobs.ts';
import type { Action } from './answers/tuning.ts';
import type { Precision } from './task-count.ts';
import type { Unit } from './units.ts';

export interface Pair<Value> {
  a: Value;
  b: Value;
}

export interface ComparedFigure extends Pair<number | null> {
  group: 'Time' | 'Cores' | 'Memory' | 'GPU' | 'Input' | 'Work' | 'Account';
  name:
    | 'Elapsed'
    | 'CPU time'
    | 'Requested'
    | 'Predicted'
    | 'Used'
    | 'Files named'
    | 'Read'
    | 'Tasks seen'
    | 'GPU busy'
    | 'GPU time wasted'
    | 'GPU memory'
    | 'GPU energy'
    | Capitalize<CoreClass>;
  unit: Unit;
  /** Only for a figure that may have missed something. */
  precision?: Pair<Precision>;
}

/** Null where a run has no such setting. */
export interface ComparedSetting extends Pair<string | null> {
  kind: 'knob' | 'auto' | 'command' | 'directory' | 'host' | 'label';
  name: string;
  isChanged: boolean;
}

/** The time that it cost each run, or null where it never held. */
export interface ComparedFinding extends Pair<number | null> {
  id: string;
  focus: string;
  severity: Severity;
  /** As B had it, or else A. */
  summary: string;
  redactedSummary?: string | undefined;
  change: 'new' | 'costlier' | 'gone' | 'cheaper' | 'same';
}

export interface Comparison extends Pair<JobSummary> {
  outcome: 'faster' | 'slower' | 'same' | 'not-comparable';
  /** A's time over B's. Null unless both succeeded. If they may have done different work, they are still `not-comparable`. */
  speedUp: number | null;
  headline: JobSummary['headline'];
  /** What limits the headline. */
  notes: string[];
  figures: ComparedFigure[];
  settings: ComparedSetting[];
  findings: ComparedFinding[];
  /** For the charts' marks. */
  actions: Pair<Action[]>;
}

/** Whether a run is surely slower than its baseline, by more than a share. */
export interface Gate {
  outcome: 'passed' | 'slower' | 'too-few-runs';
  /** Its time over the baseline's. */
  ratio: number | null;
  /** The share by which noise alone could make a run slower. */
  noise: number | null;
  /** The ids of the baseline's runs. */
  jobs: string[];
  headline: JobSummary['headline'];
  /** Which class of the account, and which step, grew. */
  notes: string[];
}
