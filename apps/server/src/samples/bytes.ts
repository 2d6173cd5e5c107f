// Numbers as few bytes. Measurements are short decimals, so they are kept as such, and come back exactly.

const POWERS = Array.from({ length: 19 }, (_, exponent) => Number(`1e${exponent}`));
/** A decimal's code is its digits, and then one of 32 places for its point. */
const PLACES = { count: 32, mostDecimals: 18, mostZeros: 12, none: 31 };
export const MOST_DIGITS = 2 ** 46;

export const powerOfTen = (exponent: number) => POWERS[exponent] ?? Number.NaN;
export const zigzag = (whole: number) => (whole < 0 ? -2 * whole - 1 : 2 * whole);
/** For wholes. Once `%` has seen one past 32 bits, V8 works it out by a slow call to the C library. */
export const remainder = (whole: number, divisor: number) => whole - Math.floor(whole / divisor) * divisor;
export const unzigzag = (code: number) => (remainder(code, 2) === 1 ? -(code + 1) / 2 : code / 2);

/** The fewest decimals, from `least` up, that give this value exactly. NaN if it is no short decimal. */
export function decimalsOf(value: number, least = 0): number {
  for (let decimals = least; decimals <= PLACES.mostDecimals; decimals++) {
    const digits = Math.round(value * powerOfTen(decimals));
    if (Math.abs(digits) > MOST_DIGITS) break;
    if (digits / powerOfTen(decimals) === value) return decimals;
  }
  return Number.NaN;
}

/** What `ByteWriter.number` writes first. */
export function codeOf(value: number): number {
  if (value === 0) return PLACES.mostZeros;
  let decimals = decimalsOf(value);
  if (Number.isNaN(decimals)) return PLACES.none;
  let digits = Math.round(value * powerOfTen(decimals));
  for (; remainder(digits, 10) === 0 && decimals > -PLACES.mostZeros; decimals--) digits /= 10;
  return zigzag(digits) * PLACES.count + decimals + PLACES.mostZeros;
}

export class ByteWriter {
  #buffer = Buffer.allocUnsafeSlow(4096);
  length = 0;

  /** From 0 to 2^53. */
  whole(value: number): void {
    this.#reserve(8);
    let rest = value;
    for (; rest > 0x3fffffff; rest = Math.floor(rest / 128)) this.#buffer[this.length++] = remainder(rest, 128) + 128;
    for (rest |= 0; rest > 127; rest >>= 7) this.#buffer[this.length++] = (rest & 127) | 128;
    this.#buffer[this.length++] = rest;
  }

  /** Any finite number. */
  number(value: number): void {
    const code = codeOf(value);
    this.whole(code);
    if (code !== PLACES.none) return;
    this.#reserve(8);
    this.length = this.#buffer.writeDoubleLE(value, this.length);
  }

  /** What another writer holds, after its length, so that a reader can skip it. That writer is emptied. */
  part(other: ByteWriter): void {
    this.whole(other.length);
    this.#reserve(other.length);
    this.length += other.#buffer.copy(this.#buffer, this.length, 0, other.length);
    other.length = 0;
  }

  /** A copy of what was written. The writer is emptied. */
  take(): Buffer {
    const bytes = Buffer.from(this.#buffer.subarray(0, this.length));
    this.length = 0;
    return bytes;
  }

  #reserve(bytes: number): void {
    if (this.length + bytes <= this.#buffer.length) return;
    this.#buffer = Buffer.concat([this.#buffer], 2 * (this.length + bytes));
  }
}

export class ByteReader {
  readonly #buffer: Buffer;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get isDone(): boolean {
    return this.#at >= this.#buffer.length;
  }

  whole(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.#buffer[this.#at++];
      if (byte === undefined) throw new Error('A stored record ends too soon');
      if (byte < 128) return value + byte * scale;
      value += (byte - 128) * scale;
    }
  }

  number(): number {
    const code = this.whole();
    if (code === PLACES.none) {
      this.#at += 8;
      return this.#buffer.readDoubleLE(this.#at - 8);
    }
    const place = remainder(code, PLACES.count);
    const [digits, decimals] = [unzigzag((code - place) / PLACES.count), place - PLACES.mostZeros];
    return decimals < 0 ? digits * powerOfTen(-decimals) : digits / powerOfTen(decimals);
  }

  /** Comes to the start of a part if it is wanted, or else to its end. */
  enterPart(isWanted: boolean): boolean {
    const length = this.whole();
    if (!isWanted) this.#at += length;
    return isWanted;
  }
}
