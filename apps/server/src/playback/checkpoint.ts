// A checkpoint is a job's whole state, kept among its frames. From one to the next nothing happens to the job but
// frames, under one edition of the rules, so any moment is a checkpoint and at most a minute of replay.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Edition } from '../rules/rulebook.ts';
import type { StoredState } from '../store/records.ts';

/** The `starter_key` of a checkpoint's row in `frames`. */
export const CHECKPOINT_KEY = -2;
export const CHECKPOINT_SECONDS = 60;

export interface Checkpoint {
  /** In force until the next checkpoint. */
  edition: Edition;
  state: StoredState;
}

export function packCheckpoint(checkpoint: Checkpoint): string {
  return deflateRawSync(JSON.stringify(checkpoint)).toString('base64');
}

export function unpackCheckpoint(text: string): Checkpoint {
  return JSON.parse(inflateRawSync(Buffer.from(text, 'base64')).toString());
}
