// Puts a job's starters together into the one job that the API shows.
import type { JobAnalysis } from '@scansion/analysis';
import {
  efficiencyOf,
  gpuAccountOf,
  type Job,
  type JobSummary,
  type Knob,
  LIMITS,
  type Profile,
  type ProgramRow,
  type Submission,
  usefulShareOf,
  withNaming,
} from '@scansion/protocol';
import type { JobRecord, Starter, StoredSubmission } from '../store/records.ts';
import { describeDownsampling } from './downsampled.ts';
import { trackerOf } from './launcher-hooks.ts';
import { currentStarters, outcomeOf, wallSecondsOf } from './outcome.ts';
import { allocationFieldsOf, gapsOf, leadOf, peakOf, ranksOf, rowsOf, tasksOf } from './parts.ts';
import { stoppedHeadline, unheardCancelHeadline } from './standstill.ts';

const SERIES_DROPPED = `Later series were left out: a job may have ${LIMITS.seriesPerJob}. Use fewer metrics or foci.`;

type Views = JobAnalysis['views'];
const viewsOf = new WeakMap<object, Views>();
/** Worked out only if someone looks. The getters are shared, since an object with getters of its own is slow to make. */
const ON_DEMAND: Record<keyof Views, PropertyDescriptor> = {
  model: onDemand('model'),
  search: onDemand('search'),
  account: onDemand('account'),
  accountEvidence: onDemand('accountEvidence'),
  steps: onDemand('steps'),
};

function onDemand(view: keyof Views): PropertyDescriptor {
  return {
    enumerable: true,
    get() {
      return viewsOf.get(this)?.[view]();
    },
  };
}

type Naming = Pick<Job, 'name' | 'command' | 'labels' | 'user' | 'host' | 'directory'>;

function namingOf(record: JobRecord): Naming {
  const first = leadOf(currentStarters(record));
  if (first) {
    const { name, command, labels, user, host, directory } = first.identity;
    return { name, command, labels, user, host, directory };
  }
  const { spec, placement, from, files } = record.submission ?? {};
  const { name = '', command = [], labels = {}, directory } = spec ?? {};
  return {
    name,
    command,
    labels,
    user: record.owner,
    host: placement?.host ?? '',
    directory: directory ?? from ?? files?.directory ?? '',
  };
}

/** For a submitted job that has no starter to speak for it. */
function unstartedHeadline(submission: StoredSubmission): Job['headline'] {
  const { placement, failure, isCancelled } = submission;
  const host = placement?.host || (trackerOf(submission)?.title ?? 'a host');
  if (isCancelled && !placement?.host) return { text: 'Cancelled while it was queued.', tone: 'info' };
  if (isCancelled) {
    return { text: `Cancelled on its way to ${host}. If it started there, it is ended when it reports.`, tone: 'info' };
  }
  if (failure?.exitCode === null) {
    const text = `No word came from ${host}, so it may have run, or still be running. ${failure.message}`;
    return { text: text.trim(), tone: 'warning' };
  }
  if (failure) return { text: `It did not start on ${host}. ${failure.message}`.trim(), tone: 'critical' };
  return { text: placement ? `Starting on ${placement.host}.` : 'Waiting for a host.', tone: 'info' };
}

function publicPartOf({
  spec,
  submittedAt,
  allocation,
  predicted,
  warnings,
  attempts,
  files,
}: StoredSubmission): Submission {
  return structuredClone({ spec, submittedAt, allocation, predicted, warnings, attempts, ...(files && { files }) });
}

/** On the job's clock. */
export function profilesOf({ status, offsetSeconds }: Starter): Profile[] {
  return (status.profiles ?? []).map((profile) => ({ ...profile, atSeconds: offsetSeconds + profile.atSeconds }));
}

function longestTasksOf(starters: Starter[]): Job['longestTasks'] {
  const [only] = starters;
  if (starters.length === 1 && only?.offsetSeconds === 0) return only.status.longestTasks ?? [];
  const tasks = starters.flatMap(({ status, offsetSeconds }) =>
    (status.longestTasks ?? []).map((task) => ({ ...task, startSeconds: offsetSeconds + task.startSeconds })),
  );
  return tasks.sort((a, b) => b.seconds - a.seconds).slice(0, LIMITS.listedTasks);
}

export function describeJob(record: JobRecord, analysis: JobAnalysis): Job {
  const { submission } = record;
  const starters = currentStarters(record);
  const first = leadOf(starters);
  const statuses = starters.map((starter) => starter.status);
  const outOfMemory = starters.some(({ end }) => end?.outOfMemory);
  const outcome = outcomeOf(record);
  const pattern = statuses.find((status) => status.pattern && status.pattern.kind !== 'none')?.pattern;
  const totals = {
    wallSeconds: wallSecondsOf(record),
    cpuSeconds: sumKnown(statuses.map((status) => status.totals?.cpuSeconds)) ?? 0,
    ...(statuses.some((status) => status.totals?.isCpuLowerBound) && { isCpuLowerBound: true }),
    peakMemoryBytes: starters.length > 1 ? peakOf(starters) : (first?.status.totals?.peakMemoryBytes ?? null),
  };
  const { findings, recommendation, advice, actions, undoable, auto, views, timeSpent } = analysis;
  const gpu = gpuAccountOf(
    starters.flatMap(({ status, identity: { host } }) => status.gpuCards?.map((card) => ({ ...card, host })) ?? []),
  );
  const ranks = ranksOf(starters);
  const gaps = gapsOf(starters, ranks, totals.wallSeconds);
  const unavailable = new Set([...statuses.flatMap((status) => status.unavailable ?? []), ...gaps]);
  if (record.seriesDropped) unavailable.add(SERIES_DROPPED);
  if (record.foldedSeconds) unavailable.add(describeDownsampling(record.foldedSeconds));
  const useful = ranks.flatMap((rank) => usefulShareOf(rank) ?? []);
  const { name, command, labels, user, host, directory } = namingOf(record);
  const { missingKnob, ...workers } = analysis.workersOf(starters.map(({ identity }) => identity.starter));
  const stopped = outcome.state === 'running' ? stoppedHeadline(starters) : undefined;
  const job: Omit<Job, keyof Views> = {
    id: record.id,
    name,
    command,
    labels,
    user,
    host,
    directory,
    state: outcome.state,
    exitCode: outcome.exitCode,
    hosts: [...new Set(starters.map(({ identity }) => identity.host))].sort(),
    tasks: first?.identity.task && !first.identity.guestOf ? tasksOf(starters) : [],
    slurm: null,
    paused: outcome.state === 'running' && record.starters.some(({ end, status }) => !end && status.paused),
    stopped: stopped !== undefined,
    connected: true,
    capturesOutput: record.starters.some((starter) => starter.identity.capturesOutput),
    attached: first?.identity.attached ?? false,
    pattern: pattern?.kind ?? 'none',
    patternProgram: pattern?.program ?? null,
    stages: pattern?.stages ?? [],
    startedAt: record.startedAt,
    headline:
      stopped ??
      (outcome.state === 'cancelled' ? unheardCancelHeadline(record, starters) : undefined) ??
      (submission && trackerOf(submission)?.headline(submission, first)) ??
      (submission && !first
        ? unstartedHeadline(submission)
        : analysis.headline({
            state: outcome.state,
            exitCode: outcome.exitCode,
            totals,
            gpu,
            outOfMemory,
            reason: first?.end?.reason,
          })),
    totals,
    gpu,
    // The analysis replaces these as it goes on, and never changes one in place.
    findings,
    recommendation,
    advice: advice && withNaming(advice, { name, labels }),
    actions,
    undoable,
    auto,
    longestTasks: longestTasksOf(starters),
    timeSpent,
    ranks,
    efficiency: useful.length > 1 && useful.length === ranks.length ? efficiencyOf(useful) : null,
    profiles: record.starters.flatMap(profilesOf),
    knobs: mergeKnobs(starters),
    ...workers,
    missingKnob: missingKnob && { ...missingKnob, text: withNaming(missingKnob.text, { name, labels }) },
    processes: rowsOf(starters, ({ status }) => status.processes).slice(0, LIMITS.listedProcesses),
    programs: mergePrograms(statuses.flatMap((status) => status.programs ?? [])),
    unavailable: [...unavailable].map((text) => withNaming(text, { name, labels })),
    events: record.events,
    match: null,
    submission: submission ? publicPartOf(submission) : null,
    outOfMemory,
    foldedSeconds: record.foldedSeconds ?? null,
  };
  const run = { wallSeconds: totals.wallSeconds, exitCode: outcome.exitCode, outOfMemory };
  Object.assign(job, allocationFieldsOf(starters, run));
  viewsOf.set(job, views);
  return Object.defineProperties(job, ON_DEMAND) as Job;
}

export function summaryOf(job: Job): JobSummary {
  const { id, name, command, labels, user, host, state, paused, stopped, exitCode } = job;
  const { pattern, startedAt, headline, totals } = job;
  return {
    id,
    name,
    command,
    labels,
    user,
    host,
    state,
    paused,
    stopped,
    exitCode,
    pattern,
    startedAt,
    headline,
    totals,
  };
}

/** Each knob once, as the first starter that can still turn it has it. */
function mergeKnobs(starters: Starter[]): Knob[] {
  const byName = new Map<string, Knob>();
  for (const { status, end } of starters) {
    for (const knob of status.knobs ?? []) {
      if (!byName.get(knob.name)?.available) byName.set(knob.name, { ...knob, available: knob.available && !end });
    }
  }
  return [...byName.values()];
}

function mergePrograms(rows: ProgramRow[]): ProgramRow[] {
  const byName = new Map<string, ProgramRow>();
  for (const { program, cpuSeconds, peakMemoryBytes } of rows) {
    const sum = byName.get(program);
    byName.set(program, {
      program,
      cpuSeconds: cpuSeconds + (sum?.cpuSeconds ?? 0),
      peakMemoryBytes: sumKnown([peakMemoryBytes, sum?.peakMemoryBytes]),
    });
  }
  return [...byName.values()].sort((a, b) => b.cpuSeconds - a.cpuSeconds);
}

function sumKnown(values: (number | null | undefined)[]): number | null {
  const known = values.filter((value) => typeof value === 'number');
  return known.length > 0 ? known.reduce((sum, value) => sum + value) : null;
}
