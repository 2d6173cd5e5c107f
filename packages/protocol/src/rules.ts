// Rules as the API gives them. Times ending in `At` are the server's clock in milliseconds.
import type { Finding } from './answers/findings.ts';
import type { JobState, RuleMode } from './choices.ts';
import type { Pattern } from './schemas/index.ts';
import type { Unit } from './units.ts';

export type RuleValue = number | boolean | string;

/** Lines and columns count from 1, in UTF-16 units. The end is just past the last character. */
export interface RuleProblem {
  message: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface RuleCheck {
  /** Null until the text is a valid rule. */
  id: string | null;
  problems: RuleProblem[];
  /** Of a valid rule, if there are any: what is right only for some programs. */
  warnings?: RuleProblem[];
  /** Of a valid rule. `fault` is null for a test that passes. */
  tests: { name: string; line: number; column: number; fault: string | null }[];
}

export interface RuleLanguage {
  /** A name that ends in `.*` is a group in which any name may follow the dot. */
  variables: { name: string; type: 'number' | 'boolean' | 'string'; unit: Unit | null; meaning: string }[];
  functions: { name: string; usage: string; meaning: string }[];
  /** By path, such as `action.knob`. `values` lists the choices where there are few. */
  keys: { path: string; meaning: string; values: string[] }[];
  /** One for each pattern, and more for any job. */
  templates: { title: string; pattern: Pattern['kind'] | null; text: string }[];
}

/** What a rule makes of one moment. Null is no data. */
export interface RuleView {
  /** Those that the rule reads, then its `let` values. */
  values: { name: string; kind: 'variable' | 'let'; value: RuleValue | null; unit: Unit | null }[];
  /** The parts that `&&` joins in `when`, as they were typed. */
  parts: { text: string; holds: boolean | null }[];
  outcome: 'fires' | 'quiet' | 'no-data';
  summary: string | null;
  proposal: Finding['proposal'];
  /** The rule's own performance function, where it states one. */
  curve: { knob: string; now: number; best: number; points: [value: number, cost: number][] } | null;
}

export interface Inspection {
  job: string;
  /** The sample that it is of. Null if the job has none that rules would read. */
  atSeconds: number | null;
  /** Every variable that has a value. */
  variables: Record<string, RuleValue>;
  /** Why the rule would not run on this job at all. */
  outOfScope: string | null;
  /** Null if the text is not a valid rule. */
  view: RuleView | null;
}

/** A stretch of time in which a rule fired and asked for one thing. */
export interface Stretch {
  fromSeconds: number;
  toSeconds: number;
  summary: string;
  proposal: Finding['proposal'];
}

export interface ReplayedRule {
  stretches: Stretch[];
  /** The samples that it was run on, and those of them for which it had no data. */
  samples: number;
  noDataSamples: number;
}

/** What would have been advised. The job did not follow that advice, so no gain is claimed. */
export interface Replay {
  jobs: {
    id: string;
    name: string;
    state: JobState;
    pattern: Pattern['kind'];
    startedAt: number;
    /** What was replayed. `isCut` says that the job went on for longer. */
    wallSeconds: number;
    isCut: boolean;
    draft: ReplayedRule;
    /** Null if no rule of this id is saved. */
    saved: ReplayedRule | null;
  }[];
}

export interface TrackRecord {
  /** How often it began to fire, on how many jobs, and how many of those times were in shadow. */
  fired: number;
  jobs: number;
  inShadow: number;
  applied: number;
  helped: number;
  hurt: number;
  /** The median of |predicted / measured - 1| over its actions that have both. */
  predictionError: number | null;
}

/** On the jobs that run now. */
export interface RuleHealth {
  state: 'ok' | 'no-data' | 'idle' | 'broken';
  /** The jobs that it runs on, that it fires on, and that lack what it reads. */
  jobs: number;
  firing: number;
  lacking: number;
  /** The variables that were missing, or why a stored rule cannot be loaded. */
  note: string | null;
}

export interface RuleSummary {
  id: string;
  mode: RuleMode;
  patterns: Pattern['kind'][] | null;
  /** The findings that it fixes, if it is a fix. */
  fixes?: string[] | undefined;
  priority: number;
  /** The comment at the top of its text, or else its `say`. */
  about: string;
  origin: 'built-in' | 'overridden' | 'custom';
  /** 0 for a built-in rule that was never changed. A save names the version that it started from. */
  version: number;
  record: TrackRecord;
  health: RuleHealth;
}

export interface RuleVersion {
  version: number;
  author: string;
  savedAt: number;
  note: string | null;
  /** Null where the rule was removed, or reset to the built-in one. */
  text: string | null;
}

export interface RuleDetail extends RuleSummary {
  text: string;
  /** What Reset gives, and version 0. Null for a custom rule. */
  builtInText: string | null;
  /** The latest 100, newest first. */
  versions: RuleVersion[];
  /** The latest 50, newest first. */
  firings: {
    job: string;
    name: string;
    atSeconds: number;
    isShadow: boolean;
    summary: string;
    proposal: Finding['proposal'];
  }[];
}

/** The share of a job's time above which each hypothesis of the search is true. */
export interface Thresholds {
  values: Record<string, number>;
  defaults: Record<string, number>;
  version: number;
}
