// The writing end of a job's sample log, and the view of it that readers get.

import { LIMITS, type Samples } from '@scansion/protocol';
import { readSeries, type Series } from '../store/read-jobs.ts';
import { asStored, type Reader } from '../store/transaction.ts';
import type { SampleLogRows } from '../store/write-jobs.ts';
import { addressOf } from './address.ts';
import { type Block, seal } from './block.ts';
import { type JournalEntry, packSamples, type SampleRow } from './entries.ts';

/** A sample log as of one commit. */
export interface SampleLog {
  jobKey: number;
  /** Blocks are numbered from 0. Those from this number on were sealed later, and repeat the tail. */
  blocks: number;
  /** The last block's samples and spans, if they are at hand: a live page reads a little way back each second. */
  last?: Pick<Block, 'fromSeconds' | 'toSeconds' | 'samples' | 'spans'> | undefined;
  /** No other block reaches past this. */
  sealedToSeconds: number;
  tail: readonly JournalEntry[];
  /** By key, if they are at hand. */
  series?: readonly Series[];
}

/** Of a job that has ended, which has nothing in the journal. */
export const sealedSampleLog = (jobKey: number): SampleLog => ({
  jobKey,
  blocks: 2 ** 30,
  sealedToSeconds: Infinity,
  tail: [],
});

/** A longer block packs little better, and takes longer to open. */
const BLOCK = { leastSeconds: 90, mostBytes: 512 * 1024 };
const ENTRY_BYTES = 100;

export class SampleLogWriter {
  readonly #jobKey: number;
  readonly #series: Series[] = [];
  readonly #keysByFocus = new Map<string, Map<string, number>>();
  #blocks = 0;
  #sealedToSeconds = -Infinity;
  #last: SampleLog['last'];
  #tail: JournalEntry[] = [];
  #tailBytes = 0;
  /** How many of the tail the journal has. */
  #journaled = 0;
  #rows: SampleLogRows = { series: [], blocks: [], journal: [], clearsJournal: false };
  /** Whether a series was left out, for being past the limit. */
  hasDroppedSeries = false;

  constructor(jobKey: number) {
    this.#jobKey = jobKey;
  }

  static async load(reader: Reader, jobKey: number): Promise<SampleLogWriter> {
    const writer = new SampleLogWriter(jobKey);
    for (const entry of await readJournal(reader, jobKey)) writer.add(entry);
    writer.#journaled = writer.#tail.length;
    for (const series of await readSeries(reader, jobKey)) writer.#name(series);
    const [sealed] = await reader.read<{ last: number | null; toSeconds: number | null }>(
      `SELECT max(block) AS last, max(to_seconds) AS toSeconds
       FROM (SELECT block, to_seconds FROM blocks WHERE job_key = $1
             UNION ALL SELECT last_block, to_seconds FROM summaries WHERE job_key = $1)`,
      [jobKey],
    );
    writer.#blocks = (sealed?.last ?? -1) + 1;
    writer.#sealedToSeconds = sealed?.toSeconds ?? -Infinity;
    return writer;
  }

  get sampleLog(): SampleLog {
    const [jobKey, blocks, sealedToSeconds] = [this.#jobKey, this.#blocks, this.#sealedToSeconds];
    return { jobKey, blocks, sealedToSeconds, last: this.#last, tail: [...this.#tail], series: this.#series };
  }

  get isFull(): boolean {
    // A job of many starters has a large checkpoint, which must not be most of each block.
    return this.#tailBytes >= BLOCK.mostBytes + 4 * (this.#tail[0]?.changes?.length ?? 0);
  }

  isWorthSealing(atSeconds: number): boolean {
    return this.isFull || atSeconds - (this.#tail[0]?.atSeconds ?? atSeconds) >= BLOCK.leastSeconds;
  }

  add(entry: JournalEntry): void {
    const { changes, packedSamples, packedSpans } = entry;
    this.#tail.push(entry);
    this.#tailBytes += ENTRY_BYTES + (changes?.length ?? 0) + (packedSamples?.length ?? 0) + (packedSpans?.length ?? 0);
  }

  /** `kept` is what the store will give back, so that the rules read nothing that it lacks. */
  pack(sent: Samples, atSeconds: number): { kept: Samples; packed: Uint8Array } {
    const row: SampleRow = { seriesKeys: [], values: [] };
    let isAsSent = true;
    for (const sentFocus in sent) {
      const focus = this.#keysByFocus.has(sentFocus) ? sentFocus : asStored(sentFocus);
      const [values, keys, before] = [sent[sentFocus], this.#keysByFocus.get(focus), row.values.length];
      for (const metric in values) {
        const key = keys?.get(metric) ?? this.#keyFor(metric, focus, atSeconds);
        if (key === undefined) isAsSent = false;
        else if (row.seriesKeys.push(key)) row.values.push(values[metric] ?? 0);
      }
      if (focus !== sentFocus || row.values.length === before) isAsSent = false;
    }
    return { kept: isAsSent ? sent : nameSamples(row, this.#series), packed: packSamples(row) };
  }

  seal(): void {
    if (this.#tail.length === 0) return;
    const { fromSeconds, toSeconds, checkpointSeconds, samples, changes, spans } = seal(this.#tail);
    const times = [fromSeconds, toSeconds, checkpointSeconds];
    const address = addressOf(this.#jobKey, this.#blocks);
    this.#rows.blocks.push([this.#jobKey, this.#blocks++, ...times, samples, changes, spans, address]);
    this.#rows.clearsJournal ||= this.#journaled > 0;
    this.#sealedToSeconds = Math.max(this.#sealedToSeconds, this.#last?.toSeconds ?? -Infinity);
    // Copies, since deflate's output is a part of a larger buffer.
    this.#last = { fromSeconds, toSeconds, samples: Uint8Array.from(samples), spans: Uint8Array.from(spans) };
    [this.#tail, this.#tailBytes, this.#journaled] = [[], 0, 0];
  }

  /** What must be committed. From here on it counts as stored. */
  takeRows(): SampleLogRows {
    const rows = this.#rows;
    for (const { starterKey, seq, atSeconds, changes, packedSamples, packedSpans } of this.#tail.slice(
      this.#journaled,
    )) {
      rows.journal.push([
        this.#jobKey,
        this.#journaled++,
        starterKey,
        seq,
        atSeconds,
        changes,
        packedSamples,
        packedSpans,
      ]);
    }
    this.#rows = { series: [], blocks: [], journal: [], clearsJournal: false };
    return rows;
  }

  #keyFor(metric: string, focus: string, atSeconds: number): number | undefined {
    const known = this.#keysByFocus.get(focus)?.get(metric);
    if (known !== undefined) return known;
    const key = this.#series.length;
    if (key >= LIMITS.seriesPerJob) {
      this.hasDroppedSeries = true;
      return undefined;
    }
    this.#name({ key, metric, focus });
    this.#rows.series.push([this.#jobKey, key, metric, focus, atSeconds]);
    return key;
  }

  #name(series: Series): void {
    const { key, metric, focus } = series;
    this.#series[key] = series;
    this.#keysByFocus.set(focus, (this.#keysByFocus.get(focus) ?? new Map()).set(metric, key));
  }
}

/** `series` is by key. Those that it lacks are left out. */
export function nameSamples({ seriesKeys, values }: SampleRow, series: readonly (Series | undefined)[]): Samples {
  const samples: Samples = {};
  seriesKeys.forEach((key, at) => {
    const one = series[key];
    if (!one) return;
    const { focus, metric } = one;
    samples[focus] ??= {};
    samples[focus][metric] = values[at] ?? 0;
  });
  return samples;
}

function readJournal(reader: Reader, jobKey: number): Promise<JournalEntry[]> {
  return reader.read<JournalEntry>(
    `SELECT starter_key AS starterKey, seq, at_seconds AS atSeconds, changes, samples AS packedSamples,
            spans AS packedSpans FROM journal WHERE job_key = ? ORDER BY place`,
    [jobKey],
  );
}
