// A checkpoint is a job's whole state, kept on its sample log. From one to the next nothing happens to the job but frames,
// under one edition of the rules, so any moment is a checkpoint and about a minute of replay. Every block of a sample log
// that has frames has a checkpoint before them, and so has its tail.

import type { Entry } from '../../samples/entries.ts';
import { readEntries } from '../../samples/read-log.ts';
import type { SampleLog } from '../../samples/sample-log.ts';
import type { StoredState } from '../../store/records.ts';
import { CHECKPOINT_KEY } from '../../store/records.ts';
import type { Reader } from '../../store/transaction.ts';
import type { Edition } from '../rulebook.ts';

export interface Checkpoint {
  /** In force until the next checkpoint. */
  edition: Edition;
  state: StoredState;
}

/** The stretch of a sample log from one checkpoint to the next. */
export interface Segment {
  checkpoint: Checkpoint;
  fromSeconds: number;
  /** It holds every moment before this one. */
  untilSeconds: number;
  /** The number of its block, and what that holds before the checkpoint. */
  block: number;
  earlier: Entry[];
  entries: Entry[];
}

const isCheckpoint = ({ starterKey }: Pick<Entry, 'starterKey'>) => starterKey === CHECKPOINT_KEY;

async function findBlock(reader: Reader, sampleLog: SampleLog, atSeconds: number) {
  const tailSeconds = sampleLog.tail.find(isCheckpoint)?.atSeconds;
  if (tailSeconds !== undefined && tailSeconds <= atSeconds) return { block: sampleLog.blocks, nextSeconds: undefined };
  const [row] = await reader.read<{ block: number | null; nextSeconds: number | null }>(
    `SELECT max(block) FILTER (checkpoint_seconds <= $3) AS block,
            min(checkpoint_seconds) FILTER (checkpoint_seconds > $3) AS nextSeconds
     FROM blocks WHERE job_key = $1 AND block < $2`,
    [sampleLog.jobKey, sampleLog.blocks, atSeconds],
  );
  return { block: row?.block ?? undefined, nextSeconds: row?.nextSeconds ?? tailSeconds };
}

/** The segment that holds this moment. Undefined if the sample log has no checkpoint so early. */
export async function readSegment(
  reader: Reader,
  sampleLog: SampleLog,
  atSeconds: number,
): Promise<Segment | undefined> {
  const { block, nextSeconds } = await findBlock(reader, sampleLog, atSeconds);
  if (block === undefined) return undefined;
  for await (const all of readEntries(reader, sampleLog, { fromBlock: block, untilBlock: block + 1 })) {
    const at = all.findLastIndex((entry) => isCheckpoint(entry) && entry.atSeconds <= atSeconds);
    const [first, ...after] = all.slice(at);
    if (at < 0 || !first?.changes) return undefined;
    const next = after.find(isCheckpoint);
    const entries = next ? after.slice(0, after.indexOf(next)) : after;
    const lastSeconds = entries.reduce((latest, entry) => Math.max(latest, entry.atSeconds), 0);
    const times = { fromSeconds: first.atSeconds, untilSeconds: next?.atSeconds ?? nextSeconds ?? lastSeconds };
    return { checkpoint: JSON.parse(first.changes), ...times, block, earlier: all.slice(0, at), entries };
  }
  return undefined;
}
