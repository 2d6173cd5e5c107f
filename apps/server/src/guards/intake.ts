// Frames take many times their size once they are read, and after an outage every starter has a full batch ready.
// So only some are read at once, others wait as text, and the rest stay in their spools.
import { formatBytes, LIMITS, Refusal } from '@scansion/protocol';

const READ_AT_ONCE_BYTES = 16 * LIMITS.frameBytes;
/** About what any value takes in memory. */
const VALUE_BYTES = 32;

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
  #heldBytes = 0;
  #readBytes = 0;
  readonly #waiting: { bytes: number; begin(): void }[] = [];

  /** Gives `handle` its messages in the order in which they came. */
  pace<Result>(handle: (message: unknown) => Promise<Result>): (message: unknown) => Promise<Result> {
    return async (message) => {
      const bytes = sizeOf(message);
      if (this.#heldBytes + bytes > LIMITS.uncommittedBytes) {
        const most = formatBytes(LIMITS.uncommittedBytes);
        throw new Refusal(
          'unavailable',
          `The server has ${most} of frames that it has yet to store. Send these again.`,
        );
      }
      this.#heldBytes += bytes;
      if (this.#waiting.length === 0 && this.#readBytes < READ_AT_ONCE_BYTES) this.#readBytes += bytes;
      else await new Promise<void>((begin) => this.#waiting.push({ bytes, begin }));
      try {
        return await handle(message);
      } finally {
        this.#heldBytes -= bytes;
        this.#readBytes -= bytes;
        this.#beginNext();
      }
    };
  }

  #beginNext(): void {
    while (this.#readBytes < READ_AT_ONCE_BYTES) {
      const next = this.#waiting.shift();
      if (!next) return;
      this.#readBytes += next.bytes;
      next.begin();
    }
  }
}
