// Reads V8's objects from another process's memory, which neither stops nor signals it. The process runs on, and may
// move or free an object at any moment, so a reader checks each object's type, and any read may throw.
import { readSync } from 'node:fs';
import type { Layout } from './layout.ts';

const WORD = 8;
/** An array and a string both have two words before their contents. */
const CONTENTS_AT = 2 * WORD;
const STRING_LENGTH_AT = 12;
const [SEQUENTIAL, JOINED, EXTERNAL, SLICED, FORWARDED] = [0, 1, 2, 3, 5];
const [REPRESENTATION_MASK, ONE_BYTE, UNCACHED] = [0x7, 0x8, 0x10];
const DEEPEST_STRING = 16;
const LARGEST_READ_BYTES = 32 * 1024 * 1024;

export class Heap {
  readonly layout: Layout;
  readonly #memoryFd: number;
  readonly #typeByMap = new Map<number, number>();

  constructor(memoryFd: number, layout: Layout) {
    this.#memoryFd = memoryFd;
    this.layout = layout;
  }

  bytes(address: number, length: number): Buffer {
    if (length > LARGEST_READ_BYTES) throw new RangeError('The object is too large.');
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(this.#memoryFd, bytes, 0, length, address) < length) throw new RangeError('The memory has gone.');
    return bytes;
  }

  address(at: number): number {
    return this.bytes(at, WORD).readUIntLE(0, 6);
  }

  /** The object that a field points to, strongly or weakly. Undefined if it holds a small integer. */
  object(at: number): number | undefined {
    return objectIn(this.bytes(at, WORD), 0);
  }

  /** As `object`, but it throws unless there is one, and of this type if one is given. */
  follow(at: number, type?: number): number {
    const object = this.object(at);
    if (object === undefined || (type !== undefined && this.typeOf(object) !== type)) {
      throw new TypeError('The field holds something else.');
    }
    return object;
  }

  integer(at: number): number {
    return this.bytes(at + 4, 4).readInt32LE();
  }

  typeOf(object: number): number {
    return this.typeOfMap(this.follow(object));
  }

  typeOfMap(map: number): number {
    const type = this.#typeByMap.get(map) ?? this.bytes(map + this.layout.instanceType, 2).readUInt16LE();
    this.#typeByMap.set(map, type);
    return type;
  }

  /** Where an array keeps this element. */
  element(array: number, index: number): number {
    if (index < 0 || index >= this.integer(array + WORD)) throw new RangeError('The array is shorter.');
    return array + CONTENTS_AT + index * WORD;
  }

  byteArray(array: number): Buffer {
    return this.bytes(array + CONTENTS_AT, this.integer(array + WORD));
  }

  /** Empty if the field holds no string. */
  string(at: number, depth = 0): string {
    const string = this.object(at);
    const type = string === undefined ? Infinity : this.typeOf(string);
    if (string === undefined || type >= this.layout.firstNonString) return '';
    if (depth > DEEPEST_STRING) throw new RangeError('The string has too many parts.');
    const length = this.bytes(string + STRING_LENGTH_AT, 4).readInt32LE();
    const [first, second] = [string + CONTENTS_AT, string + CONTENTS_AT + WORD];
    const characters = (address: number) =>
      type & ONE_BYTE
        ? this.bytes(address, length).toString('latin1')
        : this.bytes(address, 2 * length).toString('utf16le');
    const representation = type & REPRESENTATION_MASK;
    if (representation === SEQUENTIAL) return characters(first);
    if (representation === EXTERNAL && !(type & UNCACHED)) return characters(this.address(second));
    if (representation === JOINED) return this.string(first, depth + 1) + this.string(second, depth + 1);
    if (representation === FORWARDED) return this.string(first, depth + 1);
    if (representation !== SLICED) return '';
    return this.string(first, depth + 1).slice(this.integer(second), this.integer(second) + length);
  }
}

/** The low bit marks a pointer, and the next a weak one. */
export function objectIn(bytes: Buffer, at: number): number | undefined {
  const word = bytes.readUIntLE(at, 6);
  return word % 2 === 1 && bytes.readUInt16LE(at + 6) === 0 ? word - (word % 4) : undefined;
}
