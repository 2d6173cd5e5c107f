import type { LaneLog } from '@scansion/protocol';
import type { ChunkCost } from './chunker.ts';

/** Only what can be sized at a glance counts: walking each object would cost more than small tasks do. */
export function bytesOf(values: unknown[]): number {
  let bytes = 0;
  for (const value of values) {
    if (typeof value === 'string') bytes += value.length;
    else if (typeof value !== 'object') continue;
    else if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) bytes += value.byteLength;
  }
  return bytes;
}

/** A stage's counters. They never fall, and agree with each other whenever they are read. */
export class Meter {
  readonly totals = {
    busySeconds: 0,
    blockedSeconds: 0,
    started: 0,
    finished: 0,
    taskSeconds: 0,
    taskSquares: 0,
    messages: 0,
    messageSeconds: 0,
    bytes: 0,
  };
  busyWorkers = 0;
  blockedWorkers = 0;
  /** Set while someone watches. */
  lanes: LaneLog | undefined;
  #atSeconds = 0;

  /** Comes before any change to the two counts of workers. Returns the time. */
  advance(): number {
    const nowSeconds = performance.now() / 1000;
    this.totals.busySeconds += this.busyWorkers * (nowSeconds - this.#atSeconds);
    this.totals.blockedSeconds += this.blockedWorkers * (nowSeconds - this.#atSeconds);
    this.#atSeconds = nowSeconds;
    return nowSeconds;
  }

  record(cost: ChunkCost): void {
    const { totals } = this;
    totals.finished += cost.items;
    totals.taskSeconds += cost.taskSeconds;
    totals.taskSquares += cost.taskSquares;
    totals.messages++;
    totals.messageSeconds += Math.max(0, cost.heldSeconds - cost.taskSeconds);
    totals.bytes += cost.bytes;
  }
}
