// A summary holds a run of blocks in buckets. Those of a long job stand beside its blocks, to make its charts quick.
// That of a downsampled job stands in their place.
import type { TaskSpan } from '@scansion/protocol';
import type { Cell, Reader } from '../store/transaction.ts';
import { takingTurns } from '../turns.ts';
import { addressOf, fetchRows } from './address.ts';
import { unpackSamples } from './block.ts';
import { Buckets } from './buckets.ts';
import { spansOf } from './entries.ts';
import { Lanes } from './lanes.ts';
import { openEntry, readBlocks, type Stretch } from './read-log.ts';
import type { SampleLog } from './sample-log.ts';

export interface SummaryHead {
  bucketSeconds: number;
  firstBlock: number;
  lastBlock: number;
  fromSeconds: number;
  toSeconds: number;
}

/** The coarsest parts of a sample log that will do for one width of bucket: some summaries, and the blocks after them. */
export interface Cover {
  summaries: SummaryHead[];
  stretch: Stretch;
}

export function readSummaryHeads(reader: Reader, jobKey: number): Promise<SummaryHead[]> {
  return reader.read<SummaryHead>(
    `SELECT bucket_seconds AS bucketSeconds, first_block AS firstBlock, last_block AS lastBlock,
            from_seconds AS fromSeconds, to_seconds AS toSeconds
     FROM summaries WHERE job_key = ? ORDER BY first_block, bucket_seconds DESC`,
    [jobKey],
  );
}

/** A downsampled job's `bucketSeconds` must be no less than its summary's. */
export async function readCover(
  reader: Reader,
  sampleLog: SampleLog,
  bucketSeconds: number,
  stretch: Stretch,
): Promise<Cover> {
  const { fromSeconds = -1, toSeconds = Infinity, untilBlock = sampleLog.blocks } = stretch;
  let { fromBlock = 0 } = stretch;
  const summaries: SummaryHead[] = [];
  const mayHaveAny = bucketSeconds > 1 && fromSeconds <= sampleLog.sealedToSeconds;
  for (const head of mayHaveAny ? await readSummaryHeads(reader, sampleLog.jobKey) : []) {
    if (head.firstBlock !== fromBlock || head.lastBlock >= untilBlock || head.bucketSeconds > bucketSeconds) continue;
    fromBlock = head.lastBlock + 1;
    if (head.toSeconds >= fromSeconds && head.fromSeconds <= toSeconds) summaries.push(head);
  }
  return { summaries, stretch: { ...stretch, fromBlock } };
}

async function* readParts(reader: Reader, { jobKey }: SampleLog, part: 'samples' | 'spans', heads: SummaryHead[]) {
  const giveWay = takingTurns();
  const widths = new Map(heads.map(({ firstBlock, bucketSeconds }) => [firstBlock, bucketSeconds]));
  const columns = `bucket_seconds AS width, ${part} AS bytes`;
  const rows = fetchRows<{ width: number; bytes: Uint8Array }>(reader, 'summaries', columns, jobKey, [
    ...widths.keys(),
  ]);
  for await (const { block, width, bytes } of rows) {
    if (widths.get(block) === width) yield bytes;
    await giveWay();
  }
}

const tailOf = ({ tail, blocks }: SampleLog, { untilBlock = Infinity }: Stretch) => (untilBlock > blocks ? tail : []);

/** `offsets` says when each starter began. Buckets near the ends of the stretch may lack some of their samples. */
export async function readBuckets(
  reader: Reader,
  sampleLog: SampleLog,
  { summaries, stretch }: Cover,
  { bucketSeconds, offsets, wanted }: { bucketSeconds: number; offsets: number[]; wanted?: ReadonlySet<number> },
): Promise<Buckets> {
  const buckets = new Buckets(bucketSeconds);
  for await (const bytes of readParts(reader, sampleLog, 'samples', summaries)) buckets.addPacked(bytes, wanted);
  for await (const { samples } of readBlocks(reader, sampleLog, ['samples'], stretch)) {
    for (const entry of unpackSamples(samples, wanted)) buckets.addEntry(entry, offsets[entry.starterKey] ?? 0);
  }
  for (const entry of tailOf(sampleLog, stretch)) {
    if (entry.atSeconds < (stretch.fromSeconds ?? 0)) continue;
    buckets.addEntry(openEntry(entry, wanted), offsets[entry.starterKey] ?? 0);
  }
  return buckets;
}

export async function readSpans(
  reader: Reader,
  sampleLog: SampleLog,
  { summaries, stretch }: Cover,
  cellSeconds: number,
  keeps = (_span: TaskSpan) => true,
): Promise<Lanes> {
  const lanes = new Lanes(cellSeconds);
  for await (const bytes of readParts(reader, sampleLog, 'spans', summaries)) lanes.addPacked(bytes, keeps);
  for await (const { spans } of readBlocks(reader, sampleLog, ['spans'], stretch)) lanes.addPacked(spans, keeps);
  for (const entry of tailOf(sampleLog, stretch)) {
    for (const span of spansOf(entry)) if (keeps(span)) lanes.add(entry.starterKey, span);
  }
  return lanes;
}

/** A row of `summaries`, made from whatever the store has of these blocks. */
export async function summarise(
  reader: Reader,
  sampleLog: SampleLog,
  offsets: number[],
  head: SummaryHead,
): Promise<Cell[]> {
  const { bucketSeconds, firstBlock, lastBlock, fromSeconds, toSeconds } = head;
  const cover = await readCover(reader, sampleLog, bucketSeconds, { fromBlock: firstBlock, untilBlock: lastBlock + 1 });
  const samples = (await readBuckets(reader, sampleLog, cover, { bucketSeconds, offsets })).pack();
  const spans = (await readSpans(reader, sampleLog, cover, bucketSeconds)).pack();
  return [
    sampleLog.jobKey,
    bucketSeconds,
    firstBlock,
    lastBlock,
    fromSeconds,
    toSeconds,
    samples,
    spans,
    addressOf(sampleLog.jobKey, firstBlock),
  ];
}
