// Commands that are suggested for a job's next run. Runs are paired, compared and learned from by name and labels,
// so a suggestion that dropped them would start a history of its own.

import type { Finding, Fix } from './answers/findings.ts';
import type { JobSummary } from './answers/jobs.ts';
import type { Rerun } from './answers/reruns.ts';
import { sweepOf } from './sweeps.ts';
import { formatCommand } from './units.ts';

type Named = Pick<JobSummary, 'name' | 'labels'>;

/** The labels by which a rerun tells what it repeats. They go through every launcher, and can be searched for. */
export const RERUN_LABELS = { of: 'rerun-of', rule: 'rerun-fix', predictedGain: 'rerun-predicted' };

/** Without those that belong to one run, as a rerun's or a sweep's do. */
export function lastingLabelsOf(labels: Named['labels']): Named['labels'] {
  const isOfRun = (key: string) =>
    Object.values(RERUN_LABELS).includes(key) || (sweepOf({ labels }) && /^sweep($|[-.])/.test(key));
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !isOfRun(key)));
}

export const labelFlags = (labels: Named['labels']) =>
  Object.entries(labels).flatMap(([key, value]) => ['--label', `${key}=${value}`]);

const namingFlags = ({ name, labels }: Named) => ['--name', name, ...labelFlags(lastingLabelsOf(labels))];

/** What `scansion rerun` is to run. */
export interface RerunPlan extends Named {
  job: string;
  directory: string;
  flags: string[];
  command: string[];
  fix: Fix | null;
}

/** A rerun applies the fix of what cost the run most. */
export const topFixOf = ({ findings }: { findings: readonly Finding[] }) => findings[0]?.fix ?? null;

/** The last rerun in which this fix helped. The fix of a rerun itself goes further than the one that it measured. */
export function provenRerunOf(job: { id?: string; reruns?: Rerun[] | undefined }, fix: Fix | null) {
  return job.reruns?.find(({ rule, verdict, after }) => rule === fix?.rule && verdict === 'helped' && after !== job.id);
}

/** The whole command line that runs the job again, with these flags. */
export function commandToRunAgain(job: Named & Pick<JobSummary, 'command'>, flags: string[] = []): string {
  return formatCommand(['scansion', 'run', ...namingFlags(job), ...flags, '--', ...job.command]);
}

/** Gives the job's name and labels to each `scansion run` command line that a text suggests. */
export function withNaming(text: string, job: Named): string {
  return text.replace(/\bscansion run(?= --)/g, () => formatCommand(['scansion', 'run', ...namingFlags(job)]));
}

export function doubtOf({ verdict, gain, isLossLeft }: Rerun): string | undefined {
  if (verdict === 'no-change' && isLossLeft) return 'The same loss is still there, so the difference may be noise.';
  if (verdict !== 'inconclusive') return undefined;
  return gain === null
    ? 'One of the two runs did not succeed.'
    : 'So large a gain suggests that it had less to do, as after a build or with no input.';
}
