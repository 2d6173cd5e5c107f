// A job's sample log is all that its analysis was told, in order: frames, the server's own doings, and checkpoints.
// The newest entries are a row each in the journal, and stay in memory too. Older ones are sealed in blocks.
import { shiftSpan, type TaskSpan } from '@scansion/protocol';
import { ByteReader, ByteWriter, unzigzag, zigzag } from './bytes.ts';

interface EntryHead {
  starterKey: number;
  seq: number;
  atSeconds: number;
}

/** A frame's samples, in the order that they came. */
export interface SampleRow {
  seriesKeys: number[];
  values: number[];
}

export interface SampledEntry extends EntryHead {
  samples: SampleRow | null;
}

export interface Entry extends SampledEntry {
  /** JSON. */
  changes: string | null;
}

export interface JournalEntry extends EntryHead {
  changes: string | null;
  packedSamples: Uint8Array | null;
  packedSpans: Uint8Array | null;
}

/** Past this, a time's microseconds are no longer exact. */
const MOST_SECONDS = 4e9;

const writer = new ByteWriter();

/** As runs of consecutive keys, since series are numbered in the order that they first came. */
export function writeKeys(to: ByteWriter, keys: number[]): void {
  to.whole(keys.length);
  for (let at = 0, next = 0; at < keys.length; ) {
    const first = keys[at] ?? 0;
    let count = 1;
    while (keys[at + count] === first + count) count++;
    to.whole(zigzag(first - next));
    to.whole(count);
    at += count;
    next = first + count;
  }
}

/** All of them, or those that are true in `isWanted`. */
export function readKeys(reader: ByteReader, isWanted?: readonly boolean[]): number[] {
  const keys: number[] = [];
  for (let next = 0, left = reader.whole(); left > 0; ) {
    next += unzigzag(reader.whole());
    for (const until = next + reader.whole(); next < until; next++, left--) {
      if (!isWanted || isWanted[next]) keys.push(next);
    }
  }
  return keys;
}

export function packSamples({ seriesKeys, values }: SampleRow): Uint8Array {
  writeKeys(writer, seriesKeys);
  for (const value of values) writer.number(value);
  return writer.take();
}

export function samplesOf({ packedSamples }: JournalEntry): SampleRow | null {
  if (!packedSamples) return null;
  const reader = new ByteReader(packedSamples);
  const seriesKeys = readKeys(reader);
  return { seriesKeys, values: seriesKeys.map(() => reader.number()) };
}

/** They are moved to the job's clock from that of a starter which began at `offsetSeconds`. */
export function packSpans(spans: TaskSpan[], offsetSeconds: number): Uint8Array | null {
  for (const span of spans) {
    const [lane, from, to, finished, busy] = shiftSpan(span, offsetSeconds);
    for (const value of [lane, roundTime(from), roundTime(to), finished, roundTime(busy)]) writer.number(value);
  }
  return spans.length > 0 ? writer.take() : null;
}

export function spansOf({ packedSpans }: JournalEntry): TaskSpan[] {
  const spans: TaskSpan[] = [];
  for (const reader = packedSpans && new ByteReader(packedSpans); reader && !reader.isDone; ) {
    spans.push([reader.number(), reader.number(), reader.number(), reader.number(), reader.number()]);
  }
  return spans;
}

/** Times are kept to the microsecond, so that a sum of two is still a short decimal. */
export const toMicroseconds = (seconds: number) => Math.round(Math.min(seconds, MOST_SECONDS) * 1e6);
export const roundTime = (seconds: number) => toMicroseconds(seconds) / 1e6;
