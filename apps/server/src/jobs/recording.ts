// What a sample log keeps of each thing that a job's analysis was told, in order. With the samples, that is
// enough to tell it all again.
import { grantOf, type Observation, type RecordedAction } from '@scansion/analysis';
import { type Action, type Frame, LIMITS, type Samples, type Status } from '@scansion/protocol';
import type { JobRecord, Starter } from '../store/records.ts';
import { profilesOf } from './describe.ts';

/** The long parts of a status are kept only as room allows. `listsSkipped` says that those last kept are out of date. */
export type KeptLists = Partial<Pick<Status, 'processes' | 'programs' | 'ranks' | 'longestTasks'>> & {
  listsSkipped?: true;
};
export type FrameChanges = Partial<Status> &
  KeptLists &
  Pick<Frame, 'events' | 'end'> & { outputChars?: number | undefined };
export type ServerChanges = { action: RecordedAction } | { isOver: true };

export function changesOf({ status = {}, events, end, output }: Frame, lists: KeptLists) {
  const { processes: _processes, programs: _programs, ranks: _ranks, longestTasks: _tasks, ...brief } = status;
  const text = JSON.stringify({ events, end, outputChars: output?.length, ...brief, ...lists } satisfies FrameChanges);
  return text === '{}' ? null : text;
}

export function addEvents(record: JobRecord, atSeconds: number, events: NonNullable<Frame['events']>): void {
  record.events = [...record.events, ...events.map((event) => ({ ...event, atSeconds }))].slice(-LIMITS.eventsPerJob);
}

/** What a frame does to a job's record, live or played back. */
export function applyFrame(
  record: JobRecord,
  starter: Starter,
  atSeconds: number,
  { status, events, end }: Pick<Frame, 'status' | 'events' | 'end'>,
): void {
  record.silent = false;
  starter.isStopped &&= false;
  starter.atSeconds = Math.max(starter.atSeconds, atSeconds);
  Object.assign(starter.status, status);
  starter.end = end ?? null;
  if (events) addEvents(record, atSeconds, events);
}

export function recordedAs({ knob, to, why, rule, recommendation, undoes, who, atSeconds, predictedGain }: Action) {
  const statedGain = predictedGain ?? undefined;
  return {
    action: { knob, to, why, rule, recommendation, undoes, who, atSeconds, statedGain },
  } satisfies ServerChanges;
}

/** `starter.status` is as it stands after the frame. */
export function observationOf(starter: Starter, atSeconds: number, events: Frame['events'], samples?: Samples) {
  const { pattern = null, knobs = [], paused = false, probes, fallbacks, taskCount, totals } = starter.status;
  const { leadProcess, stalledWaits, samplingObstacle } = starter.status;
  const { starter: id, host, max, name, labels, task, guestOf } = starter.identity;
  const phase = events?.findLast(({ kind }) => kind === 'phase')?.text;
  const profiles = profilesOf(starter);
  return {
    starter: id,
    host,
    task: task?.index,
    guestOf,
    isLast: starter.end !== null,
    name,
    labels,
    max,
    grant: grantOf(starter.identity),
    fallbacks,
    taskCount,
    totals,
    atSeconds,
    samples,
    phase,
    pattern,
    knobs,
    paused,
    probes,
    profiles,
    leadProcess,
    stalledWaits,
    samplingObstacle,
  } satisfies Observation;
}
