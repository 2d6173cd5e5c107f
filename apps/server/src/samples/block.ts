// A sealed stretch of a sample log. Its samples are turned into a column for each series, where like values are neighbours.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { CHECKPOINT_KEY } from '../store/records.ts';
import { ByteReader, ByteWriter } from './bytes.ts';
import { readColumn, writeColumn } from './columns.ts';
import { type JournalEntry, readKeys, type SampledEntry, samplesOf, spansOf, writeKeys } from './entries.ts';
import { Lanes } from './lanes.ts';

/** The three parts are apart, so that a chart or a farm's lanes read only their own. */
export interface Block {
  /** Of its entries and its spans. */
  fromSeconds: number;
  toSeconds: number;
  /** Of its first checkpoint. */
  checkpointSeconds: number | null;
  samples: Uint8Array;
  changes: Uint8Array;
  spans: Uint8Array;
}

export function seal(entries: readonly JournalEntry[]): Block {
  const lanes = new Lanes();
  const range = { fromSeconds: Infinity, toSeconds: 0 };
  const cover = (fromSeconds: number, toSeconds: number) => {
    range.fromSeconds = Math.min(range.fromSeconds, fromSeconds);
    range.toSeconds = Math.max(range.toSeconds, toSeconds);
  };
  for (const entry of entries) {
    cover(entry.atSeconds, entry.atSeconds);
    for (const span of spansOf(entry)) {
      lanes.add(entry.starterKey, span);
      cover(span[1], span[2]);
    }
  }
  return {
    ...range,
    checkpointSeconds: entries.find(({ starterKey }) => starterKey === CHECKPOINT_KEY)?.atSeconds ?? null,
    samples: packColumns(entries),
    changes: deflateRawSync(entries.map(({ changes }) => changes ?? '').join('\n')),
    spans: lanes.pack(),
  };
}

function packColumns(entries: readonly JournalEntry[]): Uint8Array {
  const [writer, part] = [new ByteWriter(), new ByteWriter()];
  for (const field of ['starterKey', 'seq', 'atSeconds'] as const)
    writeColumn(
      writer,
      entries.map((entry) => entry[field]),
    );
  // By series key, with holes.
  const byStarter = new Map<number, number[][]>();
  for (const entry of entries) {
    const row = samplesOf(entry);
    writer.whole(Number(row !== null));
    if (!row) continue;
    writeKeys(writer, row.seriesKeys);
    const columns = byStarter.get(entry.starterKey) ?? [];
    byStarter.set(entry.starterKey, columns);
    row.seriesKeys.forEach((key, at) => {
      const value = row.values[at] ?? 0;
      if (!columns[key]?.push(value)) columns[key] = [value];
    });
  }
  for (const [starterKey, columns] of byStarter) {
    writer.whole(starterKey);
    writeKeys(writer, Object.keys(columns).map(Number));
    for (const column of Object.values(columns)) {
      writeColumn(part, column);
      writer.part(part);
    }
  }
  return deflateRawSync(writer.take());
}

/** Every entry, with its samples of the series that are `wanted`, or of all. */
export function unpackSamples(bytes: Uint8Array, wanted?: ReadonlySet<number>): SampledEntry[] {
  const reader = new ByteReader(inflateRawSync(bytes));
  const [starterKeys, seqs, times] = [readColumn(reader), readColumn(reader), readColumn(reader)];
  const isWanted = wanted && Array.from({ length: Math.max(-1, ...wanted) + 1 }, (_, key) => wanted.has(key));
  const layouts = starterKeys.map(() => (reader.whole() ? readKeys(reader, isWanted) : null));
  const byStarter = new Map<number, number[][]>();
  while (!reader.isDone) {
    const columns: number[][] = [];
    byStarter.set(reader.whole(), columns);
    for (const key of readKeys(reader)) {
      if (reader.enterPart(wanted?.has(key) ?? true)) columns[key] = readColumn(reader).reverse();
    }
  }
  return starterKeys.map((starterKey, at) => {
    const columns = byStarter.get(starterKey);
    const seriesKeys = layouts[at];
    const samples = seriesKeys ? { seriesKeys, values: seriesKeys.map((key) => columns?.[key]?.pop() ?? 0) } : null;
    return { starterKey, seq: seqs[at] ?? 0, atSeconds: times[at] ?? 0, samples };
  });
}

/** In the order of the entries. */
export function unpackChanges(bytes: Uint8Array): (string | null)[] {
  return inflateRawSync(bytes)
    .toString()
    .split('\n')
    .map((line) => line || null);
}
