// Format 2 adds five tables, masks the secrets in the commands that are listed and searched, and gives headlines the
// text for a link that hides commands.
import { type JobSummary, maskCommand } from '@scansion/protocol';
import type { Cell, Transaction } from './transaction.ts';
import { searchText } from './write-jobs.ts';

const JOBS_A_STEP = 500;

/** In format 1, these two kinds go on to quote a finding or a starter's last words. */
function redacted({ headline, state, totals }: JobSummary): JobSummary['headline'] {
  const quotes = state === 'succeeded' ? headline.tone === 'info' : totals.wallSeconds === 0;
  const [first] = (quotes && /^.*?\.(?= )/.exec(headline.text)) || [];
  return first ? { ...headline, redactedText: first } : headline;
}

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
      const masked = { ...stored, command: maskCommand(stored.command), headline: redacted(stored) };
      const text = JSON.stringify(masked);
      return text === summary ? [] : [[key, searchText(masked), text]];
    });
    await transaction.update('jobs', ['job_key'], ['search_text', 'summary'], changed);
  }
}

export async function reachFormat2(transaction: Transaction): Promise<void> {
  await transaction.run(`
    CREATE TABLE node_scores (name VARCHAR NOT NULL, results VARCHAR NOT NULL);
    CREATE TABLE script_names (job_key INTEGER NOT NULL, stand_in VARCHAR NOT NULL);
    CREATE TABLE sweep_runs (job_key INTEGER NOT NULL, sweep VARCHAR NOT NULL);
    CREATE TABLE inbox (job_key INTEGER NOT NULL, starter VARCHAR NOT NULL, seq DOUBLE NOT NULL, frame VARCHAR NOT NULL);
    CREATE TABLE erasures (asked_at DOUBLE NOT NULL);`);
  await maskSummaries(transaction);
}
