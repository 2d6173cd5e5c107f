// Writes what any number of jobs have changed with a fixed number of statements, since each costs about 2 ms.
import { type Action, isActive, type JobState, type JobSummary } from '@scansion/protocol';
import { type Cell, marks, type Transaction } from './database.ts';
import type { JobHead, StoredState } from './records.ts';

const MiB = 1024 * 1024;
const OUTPUT_CHARS_KEPT = 32 * MiB;
const APPENDED_TABLES = [
  'starters',
  'frames',
  'series',
  'samples',
  'spans',
  'output',
  'call_trees',
  'matches',
  'firings',
] as const;

/** New rows by table, each in the order of its table's columns. */
export type NewRows = Record<(typeof APPENDED_TABLES)[number], Cell[][]>;

export function noRows(): NewRows {
  return {
    starters: [],
    frames: [],
    series: [],
    samples: [],
    spans: [],
    output: [],
    call_trees: [],
    matches: [],
    firings: [],
  };
}

export interface JobWrite {
  head: JobHead;
  /** What the store holds now. Null for a new job. */
  before: { state: JobState; outputChars: number } | null;
  summary: JobSummary;
  state: StoredState;
  rows: NewRows;
  newActions: Action[];
  changedActions: Action[];
}

export async function writeJobs(transaction: Transaction, writes: JobWrite[]): Promise<void> {
  await writeSummaries(transaction, writes);
  await writeStates(transaction, writes);
  for (const table of APPENDED_TABLES) {
    const rows = writes.flatMap((write) => write.rows[table]);
    await transaction.append(table, rows);
  }
  const actionRows = (kind: 'newActions' | 'changedActions') =>
    writes.flatMap((write) => write[kind].map((action) => [write.head.key, action.id, JSON.stringify(action)]));
  await transaction.append('actions', actionRows('newActions'));
  await transaction.update('actions', ['job_key', 'id'], ['action'], actionRows('changedActions'));
  for (const write of writes) await dropOldOutput(transaction, write);
}

/** An active job's summary is not kept up: the list takes it from memory. */
async function writeSummaries(transaction: Transaction, writes: JobWrite[]): Promise<void> {
  const [added, changed]: [Cell[][], Cell[][]] = [[], []];
  for (const { head, before, summary } of writes) {
    if (before?.state === summary.state && isActive(summary)) continue;
    const latest = [summary.state, JSON.stringify(summary)];
    if (before) changed.push([head.key, head.startedAt, ...latest]);
    else added.push([head.key, head.id, summary.name, head.owner, head.startedAt, searchText(summary), ...latest]);
  }
  await transaction.append('jobs', added);
  await transaction.update('jobs', ['job_key'], ['started_at', 'state', 'summary'], changed);
}

/** Running jobs have a table of their own, because a checkpoint rewrites every block of a column that was updated. */
async function writeStates(transaction: Transaction, writes: JobWrite[]): Promise<void> {
  const tableFor = (state: JobState) => (isActive({ state }) ? 'running_states' : 'final_states');
  const rowOf = (write: JobWrite) => [write.head.key, JSON.stringify(write.state)];
  for (const table of ['running_states', 'final_states']) {
    const wasHere = (write: JobWrite) => write.before !== null && tableFor(write.before.state) === table;
    const isHere = (write: JobWrite) => tableFor(write.summary.state) === table;
    const left = writes.filter((write) => wasHere(write) && !isHere(write)).map((write) => write.head.key);
    if (left.length > 0) await transaction.run(`DELETE FROM ${table} WHERE job_key IN (${marks(left)})`, left);
    await transaction.append(table, writes.filter((write) => isHere(write) && !wasHere(write)).map(rowOf));
    const stayed = writes.filter((write) => isHere(write) && wasHere(write));
    await transaction.update(table, ['job_key'], ['state'], stayed.map(rowOf));
  }
}

async function dropOldOutput(transaction: Transaction, { head, before, state }: JobWrite): Promise<void> {
  const excessChars = state.outputChars - OUTPUT_CHARS_KEPT;
  if (excessChars <= 0 || Math.floor(state.outputChars / MiB) === Math.floor((before?.outputChars ?? 0) / MiB)) return;
  await transaction.run('DELETE FROM output WHERE job_key = ? AND to_char <= ?', [head.key, excessChars]);
}

function searchText({ id, name, command, labels }: JobSummary): string {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return [id, name, command.join(' '), ...pairs].join('\n').toLowerCase();
}
