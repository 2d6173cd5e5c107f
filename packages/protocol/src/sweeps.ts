// A sweep runs one command at each of several settings. Its runs are ordinary jobs, and their labels are all its record.
import type { Account } from './answers/account.ts';
import type { JobSummary } from './answers/jobs.ts';
import { format } from './units.ts';

export const SWEEP_LIMITS = { names: 8, settings: 1000, runs: 10_000 };

/** `setting` is `3/12`, from 1, and `runs` is how many each is to have. Each value is a label of its own. */
export const SWEEP_LABELS = { id: 'sweep', setting: 'sweep-setting', runs: 'sweep-runs', value: 'sweep.' };

/** A label `sweep` alone may be a person's own. */
export const sweepOf = ({ labels }: Pick<JobSummary, 'labels'>) =>
  labels[SWEEP_LABELS.setting] ? labels[SWEEP_LABELS.id] : undefined;

/** A search that names a sweep lists its runs. In any other list, the latest stands for them all. */
export const listsSweepRuns = (search: string) => search.toLowerCase().includes(`${SWEEP_LABELS.id}=`);

export interface SweepSetting {
  /** From 1, in the order that they were given. */
  number: number;
  values: Record<string, string>;
  /** Its runs that have ended, oldest first. */
  jobs: string[];
  failures: number;
  medianSeconds: number | null;
  /** Against the first setting that has a time, with its 95% interval. That needs some setting to have run twice. */
  gain: number | null;
  low: number | null;
  high: number | null;
  /** The mean of the cores that it kept busy. */
  cores: number | null;
  /** It is surely slower than the best, or always fails, and is not run again. */
  isDropped: boolean;
  /** Of its median run. Only the fastest settings of a large sweep have it. */
  account?: Account;
}

/** The gain along one numeric name, with the others as in the best setting. */
export interface Scaling {
  name: string;
  /** Each is a value and its gain over the least value. */
  measured: [number, number][];
  /** By the Universal Scalability Law. It needs three values. */
  fitted: [number, number][];
}

export interface Sweep {
  id: string;
  name: string;
  names: string[];
  settings: SweepSetting[];
  best: SweepSetting | null;
  /** It has the least product of its busy cores and its time squared. */
  economical: SweepSetting | null;
  scaling: Scaling | null;
  doneRuns: number;
  /** With those still to come. */
  plannedRuns: number;
  /** The id of the run under way. */
  running: string | null;
  /** Only the runs on this host are compared. */
  host: string;
  headline: JobSummary['headline'];
}

export const formatValues = (values: Record<string, string>) =>
  Object.entries(values)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');

export const formatInterval = ({ low, high }: Pick<SweepSetting, 'low' | 'high'>) =>
  low === null || low === high ? '' : `${format(low, 'gain')} to ${format(high, 'gain')}`;

export const noteOnSetting = ({ failures, isDropped, number }: SweepSetting, { best, economical }: Sweep) =>
  [
    number === best?.number && 'fastest',
    number === economical?.number && 'most economical',
    failures > 0 && `${failures} failed`,
    isDropped && 'dropped',
  ]
    .filter(Boolean)
    .join(', ');
