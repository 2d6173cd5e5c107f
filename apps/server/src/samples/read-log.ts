// Reads a sample log in order: blocks from the store a page at a time, and then the tail.

import { readSeries, type Series } from '../store/read-jobs.ts';
import type { Reader } from '../store/transaction.ts';
import { takingTurns } from '../turns.ts';
import { fetchRows } from './address.ts';
import { type Block, unpackChanges, unpackSamples } from './block.ts';
import { type Entry, type JournalEntry, type SampledEntry, samplesOf } from './entries.ts';
import type { SampleLog } from './sample-log.ts';

/** Which blocks to read: those that touch the time, from the first number to before the second. */
export interface Stretch {
  fromSeconds?: number;
  toSeconds?: number;
  fromBlock?: number;
  untilBlock?: number;
}

/** By key. */
export async function seriesOf(reader: Reader, sampleLog: SampleLog): Promise<readonly Series[]> {
  return sampleLog.series ?? readSeries(reader, sampleLog.jobKey);
}

export const keysOf = (series: readonly Series[], keeps: (one: Series) => boolean) =>
  new Set(series.filter(keeps).map(({ key }) => key));

export async function* readBlocks<Part extends 'samples' | 'changes' | 'spans'>(
  reader: Reader,
  { jobKey, blocks, sealedToSeconds, last }: SampleLog,
  parts: Part[],
  { fromSeconds = -1, toSeconds = Number.MAX_SAFE_INTEGER, fromBlock = 0, untilBlock = blocks }: Stretch = {},
): AsyncGenerator<Pick<Block, Part>> {
  if (fromSeconds > sealedToSeconds) {
    if (!last || fromSeconds > last.toSeconds || fromBlock >= blocks || untilBlock < blocks) return;
    if (parts.every((part) => part in last)) return yield last as Block;
  }
  const heads = await reader.read<{ block: number }>(
    `SELECT block FROM blocks
     WHERE job_key = ? AND block >= ? AND block < ? AND to_seconds >= ? AND from_seconds <= ? ORDER BY block`,
    [jobKey, fromBlock, Math.min(untilBlock, blocks), fromSeconds, toSeconds],
  );
  const giveWay = takingTurns();
  for await (const row of fetchRows<Pick<Block, Part>>(
    reader,
    'blocks',
    parts.join(),
    jobKey,
    heads.map(({ block }) => block),
  )) {
    yield row;
    await giveWay();
  }
}

/** With its samples of the series that are `wanted`, or of all. */
export function openEntry(entry: JournalEntry, wanted?: ReadonlySet<number>): Entry {
  const { starterKey, seq, atSeconds, changes } = entry;
  const all = samplesOf(entry);
  if (!all || !wanted) return { starterKey, seq, atSeconds, changes, samples: all };
  const samples = {
    seriesKeys: all.seriesKeys.filter((key) => wanted.has(key)),
    values: all.values.filter((_, at) => wanted.has(all.seriesKeys[at] ?? -1)),
  };
  return { starterKey, seq, atSeconds, changes, samples };
}

/** As `readEntries`, for readers of samples alone, which need not fetch and inflate each block's changes. */
export async function* readSampledEntries(
  reader: Reader,
  sampleLog: SampleLog,
  stretch: Pick<Stretch, 'fromSeconds'> = {},
  wanted?: ReadonlySet<number>,
): AsyncGenerator<SampledEntry[]> {
  for await (const { samples } of readBlocks(reader, sampleLog, ['samples'], stretch))
    yield unpackSamples(samples, wanted);
  yield sampleLog.tail.map((entry) => openEntry(entry, wanted));
}

/** The entries of each block in turn. The tail counts as the last block. */
export async function* readEntries(
  reader: Reader,
  sampleLog: SampleLog,
  stretch: Stretch = {},
  wanted?: ReadonlySet<number>,
): AsyncGenerator<Entry[]> {
  for await (const { samples, changes } of readBlocks(reader, sampleLog, ['samples', 'changes'], stretch)) {
    const texts = unpackChanges(changes);
    yield unpackSamples(samples, wanted).map((entry, at) => ({ ...entry, changes: texts[at] ?? null }));
  }
  if ((stretch.untilBlock ?? Infinity) > sampleLog.blocks)
    yield sampleLog.tail.map((entry) => openEntry(entry, wanted));
}
