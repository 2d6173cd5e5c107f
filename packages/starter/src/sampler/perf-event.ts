// One thread's samples, from the kernel's software clock. Nothing signals or stops the thread, and its children inherit nothing.
import { closeSync } from 'node:fs';
import { bind, lastErrno } from '../process/libc.ts';
import { PROCESSOR } from './processor.ts';

const perfEventOpen = bind('long syscall(long, void *, long, long, long, long)');
const mmap = bind('long mmap(long, size_t, int, int, int, long)');
const munmap = bind('int munmap(long, size_t)');
const getPageSize = bind('int getpagesize()');
const copyFrom = bind('long memcpy(void *, long, size_t)');
const copyTo = bind('long memcpy(long, void *, size_t)');

const ATTRIBUTES_BYTES = 96;
const [TYPE_SOFTWARE, RECORD_SAMPLE, FD_CLOEXEC] = [1, 9, 8];
const [SAMPLE_REGS_USER, SAMPLE_STACK_USER] = [1n << 12n, 1n << 13n];
/** A plain user may see no more. A tick that falls in the kernel gives no sample. */
const USER_ONLY = 0b11n << 5n;
const [READ_WRITE, SHARED] = [3, 1];
const [HEAD_AT, TAIL_AT] = [1024, 1032];
const REGISTERS = Object.keys(PROCESSOR.sampled).length;

export interface RawSample {
  ip: number;
  sp: number;
  fp: number;
  link: number;
  /** From `sp` upwards. It is valid only during the call that gives it. */
  stack: Buffer;
}

export interface Rate {
  hertz: number;
  stackBytes: number;
  /** The longest time between two reads. Samples that find the buffer full are dropped. */
  seconds: number;
}

/** Only the low 48 bits, above which a pointer may be signed. */
export const addressAt = (bytes: Buffer, at: number) => bytes.readUIntLE(at, 6);

let scratch = Buffer.alloc(0);
const word = Buffer.alloc(8);

function openEvent(threadId: number, { hertz, stackBytes }: Rate): number {
  const attributes = Buffer.alloc(ATTRIBUTES_BYTES);
  attributes.writeUInt32LE(TYPE_SOFTWARE, 0);
  attributes.writeUInt32LE(ATTRIBUTES_BYTES, 4);
  attributes.writeBigUInt64LE(BigInt(Math.round(1e9 / hertz)), 16);
  attributes.writeBigUInt64LE(SAMPLE_REGS_USER | SAMPLE_STACK_USER, 24);
  attributes.writeBigUInt64LE(USER_ONLY, 40);
  attributes.writeBigUInt64LE(PROCESSOR.registerMask, 80);
  attributes.writeUInt32LE(stackBytes, 88);
  return perfEventOpen(PROCESSOR.perfEventOpen, attributes, threadId, -1, -1, FD_CLOEXEC);
}

export class PerfEvent {
  readonly hertz: number;
  readonly #address: number;
  readonly #dataBytes: number;
  #tail = 0;

  /** Thread 0 is the caller's own. */
  static open(threadId: number, rate: Rate): PerfEvent | { step: 'open' | 'map'; errno: number } {
    const fd = openEvent(threadId, rate);
    if (fd < 0) return { step: 'open', errno: lastErrno() };
    try {
      const pageBytes = getPageSize();
      const wanted = 2 ** Math.ceil(Math.log2(Math.max(pageBytes, rate.hertz * rate.seconds * rate.stackBytes)));
      // The buffer is locked memory, of which a user has only so much.
      for (let bytes = wanted; ; bytes /= 2) {
        const address = mmap(0, pageBytes + bytes, READ_WRITE, SHARED, fd, 0);
        if (address !== -1) return new PerfEvent(address, bytes, rate.hertz);
        if (bytes <= Math.max(pageBytes, 2 * rate.stackBytes)) return { step: 'map', errno: lastErrno() };
      }
    } finally {
      // The mapping keeps the event alive.
      closeSync(fd);
    }
  }

  private constructor(address: number, dataBytes: number, hertz: number) {
    this.#address = address;
    this.#dataBytes = dataBytes;
    this.hertz = hertz;
  }

  /** Gives each sample since the last call. The thread may have ended. */
  read(take: (sample: RawSample) => void): void {
    const records = this.#copyNew();
    for (let at = 0; at + 8 <= records.length; at += records.readUInt16LE(at + 6) || records.length) {
      // After the header: whether there are registers, those, and the stack between its size and its used size.
      if (records.readUInt32LE(at) !== RECORD_SAMPLE || records[at + 8] === 0) continue;
      const register = (index: number) => addressAt(records, at + 16 + 8 * index);
      const stackAt = at + 24 + 8 * REGISTERS;
      const size = records.readUInt32LE(stackAt - 8);
      const stack = records.subarray(stackAt, stackAt + (size && records.readUInt32LE(stackAt + size)));
      const { ip, sp, fp, link } = PROCESSOR.sampled;
      take({ ip: register(ip), sp: register(sp), fp: register(fp), link: link ? register(link) : 0, stack });
    }
  }

  close(): void {
    munmap(this.#address, getPageSize() + this.#dataBytes);
  }

  #copyNew(): Buffer {
    copyFrom(word, this.#address + HEAD_AT, 8);
    const length = Math.min(this.#dataBytes, addressAt(word, 0) - this.#tail);
    if (scratch.length < length) scratch = Buffer.allocUnsafeSlow(this.#dataBytes);
    const [data, start] = [this.#address + getPageSize(), this.#tail % this.#dataBytes];
    const untilEnd = Math.min(length, this.#dataBytes - start);
    if (untilEnd > 0) copyFrom(scratch, data + start, untilEnd);
    if (length > untilEnd) copyFrom(scratch.subarray(untilEnd), data, length - untilEnd);
    this.#tail = addressAt(word, 0);
    copyTo(this.#address + TAIL_AT, word, 8);
    return scratch.subarray(0, length);
  }
}
