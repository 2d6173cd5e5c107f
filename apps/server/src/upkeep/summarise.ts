// Adds the summaries that a long job is due: one for every 16 blocks, and a wider one for every 8 summaries.
// So a chart of 1,000 buckets reads at most 8,000 seconds of samples, or 4,000 narrower buckets, however long the job.
import type { Snapshot } from '../jobs/snapshot.ts';
import { readSummaryHeads, type SummaryHead, summarise } from '../samples/summaries.ts';
import type { Database } from '../store/database.ts';

export const BLOCKS_A_SUMMARY = 16;
const STEP = 8;
const WIDTHS = [16, 128, 1024, 8192];

type Part = Omit<SummaryHead, 'bucketSeconds'>;

export function headOver(parts: Part[], bucketSeconds: number): SummaryHead {
  return parts.reduce<SummaryHead>(
    (head, part) => ({
      bucketSeconds,
      firstBlock: Math.min(head.firstBlock, part.firstBlock),
      lastBlock: Math.max(head.lastBlock, part.lastBlock),
      fromSeconds: Math.min(head.fromSeconds, part.fromSeconds),
      toSeconds: Math.max(head.toSeconds, part.toSeconds),
    }),
    { bucketSeconds, firstBlock: Infinity, lastBlock: -1, fromSeconds: Infinity, toSeconds: 0 },
  );
}

export function readBlockHeads(database: Database, jobKey: number, afterBlock = -1): Promise<Part[]> {
  return database.read<Part>(
    `SELECT block AS firstBlock, block AS lastBlock, from_seconds AS fromSeconds, to_seconds AS toSeconds
     FROM blocks WHERE job_key = ? AND block > ? ORDER BY block`,
    [jobKey, afterBlock],
  );
}

export async function addSummaries(database: Database, { sampleLog, offsets }: Snapshot): Promise<void> {
  const heads = await readSummaryHeads(database, sampleLog.jobKey);
  for (const width of WIDTHS) {
    const isFinest = width === WIDTHS[0];
    const count = isFinest ? BLOCKS_A_SUMMARY : STEP;
    const done = heads.filter(({ bucketSeconds }) => isFinest || bucketSeconds >= width);
    const { lastBlock } = headOver(done, width);
    const parts = isFinest
      ? (await readBlockHeads(database, sampleLog.jobKey, lastBlock)).filter(
          (part) => part.lastBlock < sampleLog.blocks,
        )
      : heads.filter((head) => head.bucketSeconds === width / STEP && head.firstBlock > lastBlock);
    while (parts.length >= count) {
      const head = headOver(parts.splice(0, count), width);
      const row = await summarise(database, sampleLog, offsets, head);
      await database.write(async (transaction) => {
        // The job may have been removed meanwhile.
        const jobs = await transaction.read('SELECT 1 FROM jobs WHERE job_key = ?', [sampleLog.jobKey]);
        if (jobs.length > 0) await transaction.append('summaries', [row]);
      });
      heads.push(head);
    }
  }
}
