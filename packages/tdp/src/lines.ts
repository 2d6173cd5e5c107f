const NEWLINE = 0x0a;

/** Splits bytes into lines without ever holding more than the limit. A longer line comes out as one null. */
export class LineSplitter {
  readonly #limitBytes: number;
  #parts: Buffer[] = [];
  #lengthBytes = 0;

  constructor(limitBytes: number) {
    this.#limitBytes = limitBytes;
  }

  *push(chunk: Buffer): Generator<string | null> {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const part = chunk.subarray(start, newline < 0 ? undefined : newline);
      const fitted = this.#lengthBytes <= this.#limitBytes;
      this.#lengthBytes += part.length;
      const fits = this.#lengthBytes <= this.#limitBytes;
      if (fits) this.#parts.push(part);
      else if (fitted) yield null;
      if (newline < 0) return;
      if (fits) yield Buffer.concat(this.#parts).toString();
      this.#parts = [];
      this.#lengthBytes = 0;
      start = newline + 1;
    }
  }
}
