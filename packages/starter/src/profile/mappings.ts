// A process's mappings, and the mending of a perf.data that lacks them.
import { readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { attempt, type Stat } from '@scansion/procfs';

export interface Mapping {
  start: bigint;
  end: bigint;
  offset: bigint;
  isCode: boolean;
  /** One character for each byte. Empty for anonymous memory. */
  path: string;
}

const LINE = /^(\w+)-(\w+) ..(.). (\w+) \S+ \d+ *([^\n]*)/gm;
const [PERF_RECORD_MMAP, PERF_RECORD_SAMPLE] = [1, 9];
const [MISC_USER, MISC_MMAP_DATA] = [2, 1 << 13];
/** Where the file's header gives the offset and the size of its records. */
const [DATA_OFFSET_AT, DATA_SIZE_AT] = [40, 48];
const PATH_AT = 40;
/** A record ends with its time and ids, in a layout that varies. Zeros suit any layout, and mean "from the start". */
const TRAILER_BYTES = 64;

const aligned = (bytes: number) => Math.ceil(bytes / 8) * 8;

export function readMappings({ liveThreadId }: Stat): Mapping[] {
  const text = attempt(() => readFileSync(`/proc/${liveThreadId}/maps`, 'latin1')) ?? '';
  return Array.from(text.matchAll(LINE), ([, start, end, execute, offset, path = '']) => ({
    start: BigInt(`0x${start}`),
    end: BigInt(`0x${end}`),
    offset: BigInt(`0x${offset}`),
    isCode: execute === 'x',
    path,
  }));
}

/**
 * perf learns what is already mapped from the first thread's `maps`. That is empty once the thread has left, and
 * some releases of perf stop reading it at the first byte that is not ASCII, in whichever line.
 */
export function mayPerfMissMappings({ pid, liveThreadId }: Stat): boolean {
  return liveThreadId !== pid || /[\x80-\xff]/.test(attempt(() => readFileSync(`/proc/${pid}/maps`, 'latin1')) ?? '');
}

function recordOf(pid: number, { start, end, offset, isCode, path }: Mapping): Buffer {
  const name = path || '//anon';
  const record = Buffer.alloc(aligned(PATH_AT + name.length + 1) + TRAILER_BYTES);
  record.writeUInt32LE(PERF_RECORD_MMAP, 0);
  record.writeUInt16LE(isCode ? MISC_USER : MISC_USER | MISC_MMAP_DATA, 4);
  record.writeUInt16LE(record.length, 6);
  for (const at of [8, 12]) record.writeUInt32LE(pid, at);
  for (const [index, value] of [start, end - start, offset].entries()) record.writeBigUInt64LE(value, 16 + 8 * index);
  record.write(name, PATH_AT, 'latin1');
  return record;
}

/**
 * Puts the mappings before the first sample. The file's other parts are found by their offsets, so they stay where
 * they are, and the records are written afresh at its end, with the table that must follow them.
 */
export async function addMappings(dataPath: string, pid: number, mappings: Mapping[]): Promise<void> {
  const file = await open(dataPath, 'r+');
  try {
    const data = await file.readFile();
    const [offset, size] = [data.readUIntLE(DATA_OFFSET_AT, 6), data.readUIntLE(DATA_SIZE_AT, 6)];
    let at = offset;
    while (at < offset + size && data.readUInt32LE(at) !== PERF_RECORD_SAMPLE) at += data.readUInt16LE(at + 6) || size;
    if (at >= offset + size) return;
    // To find callers, perf needs a binary's other parts as well as its code.
    const wanted = mappings.filter(({ isCode, path }) => isCode || path.startsWith('/'));
    const added = Buffer.concat(wanted.map((mapping) => recordOf(pid, mapping)));
    await file.writev([data.subarray(offset, at), added, data.subarray(at)], aligned(data.length));
    const place = BigUint64Array.of(BigInt(aligned(data.length)), BigInt(size + added.length));
    await file.write(new Uint8Array(place.buffer), 0, place.byteLength, DATA_OFFSET_AT);
  } finally {
    await file.close();
  }
}
