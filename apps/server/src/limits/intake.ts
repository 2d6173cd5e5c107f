// Frames take many times their size once they are read, and after an outage every starter has a full batch ready.
// So only some are read at once, others wait as text, and the rest stay in their spools.
import { formatBytes, LIMITS, Refusal } from '@scansion/protocol';

const READ_AT_ONCE_BYTES = 16 * LIMITS.frameBytes;
/**
 * Messages are read in turns. Commits and pages go on between two turns, however many messages wait, and within one
 * each step runs for many jobs in a row, with its code still in the cache.
 */
const TURN = { bytes: 80 * 1024, gapMs: 25, crowd: 4 };
/** About what any value takes in memory. */
const VALUE_BYTES = 32;

type Handle<Result> = (message: unknown) => Promise<Result>;

interface Waiting {
  bytes: number;
  begin(): void;
}

/** Of a message that has not been checked. Whatever else it holds would be kept while it waits, and so counts too. */
function sizeOf(message: unknown): number {
  const values = [message];
  let size = 0;
  for (const value of values) {
    size += typeof value === 'string' ? value.length + VALUE_BYTES : VALUE_BYTES;
    if (ArrayBuffer.isView(value)) size += value.byteLength;
    else if (typeof value === 'object' && value) for (const inner of Object.values(value)) values.push(inner);
  }
  return size;
}

export class Intake {
  readonly #watched: Waiting[] = [];
  readonly #others: Waiting[] = [];
  #heldBytes = 0;
  #readBytes = 0;
  #hasTurnComing = false;
  #latest = { atMs: -Infinity, count: 0 };

  /** For one connection, whose messages stay in order. While someone watches its job, they pass those of other jobs. */
  open(isWatched: () => boolean): <Result>(handle: Handle<Result>) => Handle<Result> {
    let [queue, queued] = [this.#others, 0];
    return (handle) => async (message) => {
      const bytes = sizeOf(message);
      this.#hold(bytes);
      if (queued++ === 0) queue = isWatched() ? this.#watched : this.#others;
      await new Promise<void>((begin) => {
        queue.push({ bytes, begin });
        this.#planTurn();
      });
      queued--;
      try {
        return await handle(message);
      } finally {
        this.#heldBytes -= bytes;
        this.#readBytes -= bytes;
        this.#planTurn();
      }
    };
  }

  #hold(bytes: number): void {
    if (this.#heldBytes + bytes > LIMITS.uncommittedBytes) {
      const most = formatBytes(LIMITS.uncommittedBytes);
      throw new Refusal('unavailable', `The server has ${most} of frames that it has yet to store. Send these again.`);
    }
    this.#heldBytes += bytes;
  }

  #planTurn(): void {
    const waitingBytes = this.#heldBytes - this.#readBytes;
    if (this.#hasTurnComing || waitingBytes === 0 || this.#readBytes >= READ_AT_ONCE_BYTES) return;
    this.#hasTurnComing = true;
    const gapMs = this.#latest.atMs + TURN.gapMs - performance.now();
    if (gapMs > 0 && waitingBytes < TURN.bytes && this.#latest.count >= TURN.crowd) setTimeout(this.#takeTurn, gapMs);
    else setImmediate(this.#takeTurn);
  }

  readonly #takeTurn = () => {
    const nowMs = performance.now();
    if (nowMs >= this.#latest.atMs + TURN.gapMs) this.#latest = { atMs: nowMs, count: 0 };
    const untilBytes = Math.min(this.#readBytes + TURN.bytes, READ_AT_ONCE_BYTES);
    while (this.#readBytes < untilBytes && this.#readBytes < this.#heldBytes) {
      // One of each, so that neither queue can starve the other.
      for (const queue of [this.#watched, this.#others]) {
        const next = queue.shift();
        if (!next) continue;
        this.#readBytes += next.bytes;
        this.#latest.count++;
        next.begin();
      }
    }
    this.#hasTurnComing = false;
    this.#planTurn();
  };
}
