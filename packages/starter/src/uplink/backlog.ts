// Sends the files of one job's starters, merged by time, so that the analysis sees what it would have seen live.
import { type Frame, LIMITS, type Receipt, STARTERS_NAMESPACE, unwrap } from '@scansion/protocol';
import type { Backlog } from '@scansion/protocol/schemas';
import { connected, dial, type Endpoint } from './dial.ts';
import type { Recording } from './recording.ts';

const ANSWER_MS = 60_000;
/** The most that the server takes as a starter's age. */
const OLDEST_SECONDS = 1e9;

interface Source {
  recording: Recording;
  /** The last frame that the server has. */
  lastSeq: number;
  frames: Generator<Frame, undefined>;
}

export interface Delivery {
  /** Those that the server did not have before. */
  newFrames: number;
  refused: string[];
}

function* inTimeOrder(sources: Source[]): Generator<[Source, Frame]> {
  const heads: { source: Source; frame: Frame; at: number }[] = [];
  const advance = (source: Source) => {
    const frame = source.frames.next().value;
    if (!frame) return;
    const at = source.recording.header.startedAt + frame.atSeconds * 1000;
    heads.splice(heads.findLastIndex((head) => head.at <= at) + 1, 0, { source, frame, at });
  };
  for (const source of sources) advance(source);
  for (let head = heads.shift(); head; head = heads.shift()) {
    yield [head.source, head.frame];
    advance(head.source);
  }
}

function* inBatches(sources: Source[]): Generator<Backlog['frames']> {
  let [batch, bytes] = [[] as Backlog['frames'], 0];
  for (const [{ recording, lastSeq }, frame] of inTimeOrder(sources)) {
    if (frame.seq <= lastSeq) continue;
    const line = JSON.stringify(frame);
    batch.push({ starter: recording.header.identity.starter, line });
    bytes += Buffer.byteLength(line);
    if (batch.length < LIMITS.framesPerBatch && bytes < LIMITS.frameBytes / 2) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/**
 * If the starters `areDead`, one that wrote no end gets an unknown one, for good. Otherwise its job is only shown as
 * lost, and a fuller copy of the file can still complete it.
 */
export async function sendBacklog(recordings: Recording[], endpoint: Endpoint, areDead: boolean): Promise<Delivery> {
  const sorted = recordings.toSorted((a, b) => a.header.startedAt - b.header.startedAt);
  const job = sorted[0]?.header.identity.job;
  // A start that lies in the future comes from a wrong clock. The starters keep their distances even so.
  const aheadMs = Math.max(0, (sorted.at(-1)?.header.startedAt ?? 0) - Date.now());
  const socket = dial(endpoint, STARTERS_NAMESPACE);
  const ask = async <Answer>(event: string, message: object) =>
    unwrap<Answer>(await socket.timeout(ANSWER_MS).emitWithAck(event, message));
  const sources: Source[] = [];
  const delivery: Delivery = { newFrames: 0, refused: [] };
  await connected(socket);
  try {
    for (const recording of sorted) {
      const { identity, startedAt } = recording.header;
      const nowSeconds = Math.min(OLDEST_SECONDS, Math.max(0, Date.now() + aheadMs - startedAt) / 1000);
      const { lastSeq } = await ask<Receipt>('hello', { ...identity, protocol: 1, live: false, nowSeconds });
      sources.push({ recording, lastSeq, frames: recording.frames(areDead ? lastSeq : undefined) });
    }
    for (const frames of inBatches(sources)) {
      const { refused } = await ask<Pick<Receipt, 'refused'>>('backlog', { job, frames });
      delivery.newFrames += frames.length - refused.length;
      delivery.refused.push(...refused);
    }
    if (!areDead) await ask('backlog', { job, frames: [], isAll: true });
    return delivery;
  } finally {
    for (const { frames } of sources) frames.return(undefined);
    socket.disconnect();
  }
}
