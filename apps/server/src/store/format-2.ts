// Format 2 adds two tables, and masks the secrets in the commands that are listed and searched.
import { type JobSummary, maskCommand } from '@scansion/protocol';
import type { Cell, Transaction } from './transaction.ts';
import { searchText } from './write-jobs.ts';

const JOBS_A_STEP = 500;

async function maskSummaries(transaction: Transaction): Promise<void> {
  for (let after = -1; ; ) {
    const rows = await transaction.read<{ key: number; summary: string }>(
      'SELECT job_key AS key, summary FROM jobs WHERE job_key > ? ORDER BY job_key LIMIT ?',
      [after, JOBS_A_STEP],
    );
    const last = rows.at(-1);
    if (!last) return;
    after = last.key;
    const changed = rows.flatMap(({ key, summary }): Cell[][] => {
      const stored: JobSummary = JSON.parse(summary);
      const masked = { ...stored, command: maskCommand(stored.command) };
      return masked.command.join() === stored.command.join() ? [] : [[key, searchText(masked), JSON.stringify(masked)]];
    });
    await transaction.update('jobs', ['job_key'], ['search_text', 'summary'], changed);
  }
}

export async function reachFormat2(transaction: Transaction): Promise<void> {
  await transaction.run(`
    CREATE TABLE node_scores (name VARCHAR NOT NULL, results VARCHAR NOT NULL);
    CREATE TABLE erasures (asked_at DOUBLE NOT NULL);`);
  await maskSummaries(transaction);
}
