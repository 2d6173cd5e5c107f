import { JobAnalysis, type Policy, type RuleInput } from '@scansion/analysis';
import { FARM_FOCUS, hostFocus, type Inputs, type MetricValues } from '@scansion/protocol';
import { withRedactedText } from '../access/private-names.ts';
import type { LoggedJob } from '../samples/logged-job.ts';
import { type SampleLog, sealedSampleLog } from '../samples/sample-log.ts';
import { readJob } from '../store/read-jobs.ts';
import type { JobHead, JobRecord, StoredSubmission } from '../store/records.ts';
import type { Reader } from '../store/transaction.ts';
import { describeJob } from './describe.ts';
import { trackerOf } from './launcher-hooks.ts';
import { maskJob } from './masking.ts';
import { awaitedFilesOf, currentStarters } from './outcome.ts';
import { leadOf } from './parts.ts';

/** A job as of one commit. It never changes. */
export interface Snapshot extends LoggedJob {
  /** Of the files that its command names. */
  inputs: Inputs | undefined;
  /** Those of `run` that a rerun repeats. */
  flags: string[];
  /** For a submitted job. */
  pool: StoredSubmission | undefined;
  /** Whether its headline is its launcher's, and not what its frames say. */
  hasLaunchersHeadline: boolean;
  /** Set while the job has ended but for the files that it has handed on. */
  awaitedFiles: ReturnType<typeof awaitedFilesOf>;
  /** The ids of the starters that have not ended, in the attempt under way. */
  openStarters: string[];
  outputChars: number;
  /** Whether the automatic tuner has an action to take. */
  wantsToSteer: boolean;
  /** What the rules last read, unless the job was loaded from the store since. */
  ruleInput: RuleInput | undefined;
  /** The latest sample of each starter that is in touch. */
  latestValues: MetricValues[];
  /** What the search needs of each starter. */
  orders: JobAnalysis['orders'];
}

export function takeSnapshot(record: JobRecord, analysis: JobAnalysis, sampleLog: SampleLog): Snapshot {
  const { key, id, owner, startedAt, starters, outputChars, submission } = record;
  const job = maskJob(describeJob(record, analysis));
  job.headline = withRedactedText(
    job,
    submission ? [submission.failure?.message, trackerOf(submission)?.quoted?.(submission)] : [],
  );
  return {
    head: { key, id, owner, startedAt },
    job,
    sampleLog,
    offsets: starters.map(({ offsetSeconds }) => offsetSeconds),
    inputs: starters.at(-1)?.identity.inputs ?? submission?.inputs,
    flags: starters.at(-1)?.identity.flags ?? [],
    pool: submission && { ...submission, starters: [...submission.starters] },
    hasLaunchersHeadline: Boolean(
      submission && trackerOf(submission)?.headline(submission, leadOf(currentStarters(record))),
    ),
    awaitedFiles: awaitedFilesOf(record),
    openStarters: currentStarters(record)
      .filter((starter) => !starter.end)
      .map((starter) => starter.identity.starter),
    defaultFoci: [...new Set(starters.map((starter) => hostFocus(starter.identity.host))), FARM_FOCUS],
    outputChars,
    wantsToSteer: analysis.wantsToSteer,
    orders: analysis.orders,
    latestValues: analysis.latestValues,
    ruleInput: analysis.ruleInput,
  };
}

/** Of a job that is not active. */
export async function readSnapshot(reader: Reader, head: JobHead, policy: Policy): Promise<Snapshot> {
  const { record, analysis } = await readJob(reader, head);
  return takeSnapshot(record, new JobAnalysis(policy, analysis), sealedSampleLog(head.key));
}
