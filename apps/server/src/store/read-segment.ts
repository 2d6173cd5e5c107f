// The stretch of a job's record from one checkpoint to the next.
import { CHECKPOINT_KEY, type Checkpoint, unpackCheckpoint } from '../playback/checkpoint.ts';
import type { Reader } from './database.ts';
import { FRAME_COLUMNS, type FrameRow } from './read-recording.ts';

export interface Segment {
  checkpoint: Checkpoint;
  fromSeconds: number;
  /** It holds every moment before this one. */
  untilSeconds: number;
  frames: FrameRow[];
}

/** The segment that holds this moment. Undefined if the job has no checkpoint so early. */
export async function readSegment(reader: Reader, jobKey: number, atSeconds: number): Promise<Segment | undefined> {
  const [first, ...frames] = await reader.read<FrameRow>(
    `WITH places AS (
       SELECT max(rowid) FILTER (at_seconds <= $3) AS first, min(rowid) FILTER (at_seconds > $3) AS next
       FROM frames WHERE job_key = $1 AND starter_key = $2)
     SELECT ${FRAME_COLUMNS} FROM frames
     WHERE job_key = $1 AND rowid >= (SELECT first FROM places)
       AND rowid <= (SELECT coalesce(next, 1e15::BIGINT) FROM places)
     ORDER BY rowid`,
    [jobKey, CHECKPOINT_KEY, atSeconds],
  );
  if (!first?.changes) return undefined;
  const next = frames.at(-1)?.starterKey === CHECKPOINT_KEY ? frames.pop() : undefined;
  const untilSeconds = next?.atSeconds ?? frames.reduce((latest, frame) => Math.max(latest, frame.atSeconds), 0);
  return { checkpoint: unpackCheckpoint(first.changes), fromSeconds: first.atSeconds, untilSeconds, frames };
}
