// Adds the summaries that a long job is due: one for every 32 blocks, and a wider one for every 32 summaries.
import type { Snapshot } from '../jobs/snapshot.ts';
import type { Database } from '../store/database.ts';
import { readSummaryHeads, type SummaryHead, summarise } from '../tape/summaries.ts';

export const PARTS = 32;
const WIDTHS = [PARTS, PARTS ** 2, PARTS ** 3];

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

export async function addSummaries(database: Database, { tape, offsets }: Snapshot): Promise<void> {
  const heads = await readSummaryHeads(database, tape.jobKey);
  for (const width of WIDTHS) {
    const done = heads.filter(({ bucketSeconds }) => width === PARTS || bucketSeconds >= width);
    const { lastBlock } = headOver(done, width);
    const parts =
      width === PARTS
        ? (await readBlockHeads(database, tape.jobKey, lastBlock)).filter((part) => part.lastBlock < tape.blocks)
        : heads.filter((head) => head.bucketSeconds === width / PARTS && head.firstBlock > lastBlock);
    while (parts.length >= PARTS) {
      const head = headOver(parts.splice(0, PARTS), width);
      const row = await summarise(database, tape, offsets, head);
      await database.write(async (transaction) => {
        // The job may have been removed meanwhile.
        const jobs = await transaction.read('SELECT 1 FROM jobs WHERE job_key = ?', [tape.jobKey]);
        if (jobs.length > 0) await transaction.append('summaries', [row]);
      });
      heads.push(head);
    }
  }
}
