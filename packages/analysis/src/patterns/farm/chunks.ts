// A worker loses a fixed time to each message, so larger chunks spread that loss over more items.
import { meanOf, type Reading } from '../../reading.ts';
import { sum } from '../../sum.ts';
import { meanTaskSeconds, tasksIn } from './readings.ts';

const FACTORING = 0;
const WANTED_MESSAGE_SHARE = 0.02;
/** Longer chunks would delay results and knob changes, unless messages cost so much that they need it. */
const MAX_CHUNK_SECONDS = 0.05;
const MIN_CHUNK_MESSAGE_TIMES = 10;
/** Enough chunks must remain for the workers to finish together. */
const CHUNKS_A_WORKER = 4;
const MAX_MESSAGE_SHARE = 0.999;
const MASTER_FULL_SHARE = 0.85;

export interface ChunkLoad {
  workers: number;
  busyWorkers: number;
  items: number;
  /** The least in any reading. More than that is a master busy with other work, which no chunk would mend. */
  messageSeconds: number;
  /** The share of a worker's busy time that goes to messages. */
  messageShare: number;
  /** An item's own time, without its part of a message. */
  itemSeconds: number;
  masterIsFull: boolean;
  itemsLeft: number;
}

/** Undefined unless the program reports its messages. */
export function chunkLoadOf(window: readonly Reading[]): ChunkLoad | undefined {
  const latest = window.at(-1)?.values;
  const [workers, busyWorkers] = [latest?.['farm.workers'], meanOf(window, 'farm.busyWorkers')];
  const timed = window.filter(({ values }) => values['farm.messageSeconds'] !== undefined);
  const messagesIn = (reading: Reading) => tasksIn(reading) / (reading.values['farm.itemsPerMessage'] || 1);
  const [messages, taskSeconds] = [sum(timed, messagesIn), meanTaskSeconds(timed)];
  if (!workers || !busyWorkers || !messages || !taskSeconds) return undefined;
  const items = sum(timed, tasksIn) / messages;
  const messageSeconds = sum(timed, (one) => messagesIn(one) * (one.values['farm.messageSeconds'] ?? 0)) / messages;
  const messageShare = Math.min(MAX_MESSAGE_SHARE, messageSeconds / items / taskSeconds);
  return {
    workers,
    busyWorkers,
    items,
    messageSeconds: Math.min(...timed.map(({ values }) => values['farm.messageSeconds'] ?? Infinity)),
    messageShare,
    itemSeconds: taskSeconds * (1 - messageShare),
    masterIsFull: (meanOf(window, 'farm.masterShare') ?? 0) > MASTER_FULL_SHARE,
    itemsLeft: (latest?.['farm.totalTasks'] ?? Infinity) - (latest?.['farm.doneTasks'] ?? 0),
  };
}

export function bestChunk({ workers, messageSeconds, itemSeconds, itemsLeft }: ChunkLoad, maxChunk: number): number {
  const longestSeconds = Math.max(MAX_CHUNK_SECONDS, MIN_CHUNK_MESSAGE_TIMES * messageSeconds);
  const wanted = Math.min(messageSeconds / WANTED_MESSAGE_SHARE, longestSeconds) / itemSeconds;
  // A power of two holds still while the readings wobble.
  const rounded = 2 ** Math.round(Math.log2(wanted));
  return Math.max(1, Math.floor(Math.min(rounded, maxChunk, itemsLeft / workers / CHUNKS_A_WORKER)));
}

export function predictChunkGain(load: ChunkLoad, chunk: number): number {
  const { workers, busyWorkers, items, messageSeconds, messageShare, itemSeconds } = load;
  const takingUpSlack = Math.max(1, workers / busyWorkers);
  if (chunk === FACTORING) return takingUpSlack / (1 - messageShare);
  const gain = (itemSeconds + messageSeconds / items) / (itemSeconds + messageSeconds / chunk);
  // Fewer messages also free a full master to keep every worker fed.
  return load.masterIsFull && gain > 1 ? gain * takingUpSlack : gain;
}
