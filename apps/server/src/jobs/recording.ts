// What the `frames` table keeps of each thing that a job's analysis was told, in order. With the samples, that is
// enough to tell it all again.
import type { Observation, RecordedAction } from '@scansion/analysis';
import type { Action, Frame, Samples, Status } from '@scansion/protocol';
import type { Starter } from '../store/records.ts';
import { profilesOf } from './describe.ts';

/** The `starter_key` of a row that is no starter's frame. */
export const SERVER_KEY = -1;

export type FrameChanges = Partial<Status> & Pick<Frame, 'events' | 'end'>;
export type ServerChanges = { action: RecordedAction } | { isOver: true };

/** Of the other parts of a status, only the latest is kept. */
export function changesOf({ status: { pattern, knobs, paused, probes, profiles } = {}, events, end }: Frame) {
  const text = JSON.stringify({ pattern, knobs, paused, probes, profiles, events, end } satisfies FrameChanges);
  return text === '{}' ? null : text;
}

export function recordedAs({ knob, to, why, rule, recommendation, undoes, who, atSeconds, predictedGain }: Action) {
  const statedGain = predictedGain ?? undefined;
  return {
    action: { knob, to, why, rule, recommendation, undoes, who, atSeconds, statedGain },
  } satisfies ServerChanges;
}

/** `starter.status` is as it stands after the frame. */
export function observationOf(starter: Starter, atSeconds: number, events: Frame['events'], samples?: Samples) {
  const { pattern = null, knobs = [], paused = false, probes } = starter.status;
  const { starter: id, host, max, name, labels } = starter.identity;
  const phase = events?.findLast(({ kind }) => kind === 'phase')?.text;
  const status = { pattern, knobs, paused, probes, profiles: profilesOf(starter) };
  return { starter: id, host, name, labels, max, atSeconds, samples, phase, ...status } satisfies Observation;
}
