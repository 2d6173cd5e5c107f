// Writes what any number of jobs have changed with a fixed number of statements, since each costs about 2 ms.
import { type Action, isActive, type JobState, type JobSummary, sweepOf } from '@scansion/protocol';
import { type JobHead, packState, type StoredState } from './records.ts';
import { type Cell, marks, type Transaction } from './transaction.ts';

const MiB = 1024 * 1024;
const OUTPUT_CHARS_KEPT = 32 * MiB;
/** A checkpoint holds thousands of rows in memory, so they must be short. No piece ends inside a character. */
const OUTPUT_PIECE = /.{1,4096}/gsu;
const APPENDED_TABLES = ['starters', 'output', 'call_trees', 'matches', 'firings', 'outbox'] as const;

/** New rows by table, each in the order of its table's columns. */
export type NewRows = Record<(typeof APPENDED_TABLES)[number], Cell[][]>;

export function noRows(): NewRows {
  return { starters: [], output: [], call_trees: [], matches: [], firings: [], outbox: [] };
}

export interface SampleLogRows {
  series: Cell[][];
  blocks: Cell[][];
  journal: Cell[][];
  /** Whether the rows that the journal has are in a block now. */
  clearsJournal: boolean;
}

export interface JobWrite {
  head: JobHead;
  /** What the store holds now. Null for a new job. */
  before: { state: JobState; outputChars: number } | null;
  summary: JobSummary;
  /** For a new job that is named after its script: the name that a link which hides commands gets. */
  standIn: string | undefined;
  /** Unless it is active. */
  finalState: StoredState | undefined;
  outputChars: number;
  sampleLog: SampleLogRows;
  /** Whether it has taken in the frames that were held for it. */
  clearsInbox: boolean;
  rows: NewRows;
  newActions: Action[];
  changedActions: Action[];
}

export async function writeJobs(transaction: Transaction, writes: JobWrite[]): Promise<void> {
  await writeSummaries(transaction, writes);
  await writeScriptNames(transaction, writes);
  await writeSweepRuns(transaction, writes);
  await writeStates(transaction, writes);
  await deleteRows(
    transaction,
    'inbox',
    writes.filter(({ clearsInbox }) => clearsInbox),
  );
  for (const table of APPENDED_TABLES) {
    const rows = writes.flatMap((write) => write.rows[table]);
    await transaction.append(table, table === 'output' ? rows.flatMap(inPieces) : rows);
  }
  const actionRows = (kind: 'newActions' | 'changedActions') =>
    writes.flatMap((write) => write[kind].map((action) => [write.head.key, action.id, JSON.stringify(action)]));
  await transaction.append('actions', actionRows('newActions'));
  await transaction.update('actions', ['job_key', 'id'], ['action'], actionRows('changedActions'));
  for (const write of writes) await dropOldOutput(transaction, write);
}

function inPieces([jobKey = null, starterKey = null, atSeconds = null, fromChar, , text]: Cell[]): Cell[][] {
  let toChar = Number(fromChar);
  return (String(text).match(OUTPUT_PIECE) ?? []).map((piece) => {
    toChar += piece.length;
    return [jobKey, starterKey, atSeconds, toChar - piece.length, toChar, piece];
  });
}

/** An active job's summary is not kept up: the list takes it from memory. */
async function writeSummaries(transaction: Transaction, writes: JobWrite[]): Promise<void> {
  const [added, changed]: [Cell[][], Cell[][]] = [[], []];
  for (const { head, before, summary } of writes) {
    if (before?.state === summary.state && isActive(summary)) continue;
    const latest = [summary.state, JSON.stringify(summary), isActive(summary) ? null : Date.now(), 0];
    if (before) changed.push([head.key, head.startedAt, ...latest]);
    else added.push([head.key, head.id, summary.name, head.owner, head.startedAt, searchText(summary), ...latest]);
  }
  await transaction.append('jobs', added);
  await transaction.update('jobs', ['job_key'], ['started_at', 'state', 'summary', 'closed_at', 'is_folded'], changed);
}

async function writeScriptNames(transaction: Transaction, writes: JobWrite[]): Promise<void> {
  const rows = writes.flatMap(({ head, standIn }) => (standIn ? [[head.key, standIn]] : []));
  await transaction.append('script_names', rows);
}

async function writeSweepRuns(transaction: Transaction, writes: JobWrite[]): Promise<void> {
  const rows = writes.flatMap(({ head, before, summary }) => {
    const sweep = before ? undefined : sweepOf(summary);
    return sweep ? [[head.key, sweep]] : [];
  });
  await transaction.append('sweep_runs', rows);
}

async function deleteRows(transaction: Transaction, table: string, writes: JobWrite[]): Promise<void> {
  const keys = writes.map(({ head }) => head.key);
  if (keys.length > 0) await transaction.run(`DELETE FROM ${table} WHERE job_key IN (${marks(keys)})`, keys);
}

/** An active job's state is the last checkpoint in the journal, and the frames after it. */
async function writeStates(transaction: Transaction, writes: JobWrite[]): Promise<void> {
  await deleteRows(
    transaction,
    'final_states',
    writes.filter(({ before }) => before && !isActive(before)),
  );
  const ended = writes.flatMap(({ head, finalState }) => (finalState ? [[head.key, packState(finalState)]] : []));
  await transaction.append('final_states', ended);
  await deleteRows(
    transaction,
    'journal',
    writes.filter(({ sampleLog }) => sampleLog.clearsJournal),
  );
  for (const table of ['series', 'blocks', 'journal'] as const) {
    await transaction.append(
      table,
      writes.flatMap(({ sampleLog }) => sampleLog[table]),
    );
  }
}

async function dropOldOutput(transaction: Transaction, { head, before, outputChars }: JobWrite): Promise<void> {
  const excessChars = outputChars - OUTPUT_CHARS_KEPT;
  if (excessChars <= 0 || Math.floor(outputChars / MiB) === Math.floor((before?.outputChars ?? 0) / MiB)) return;
  await transaction.run('DELETE FROM output WHERE job_key = ? AND to_char <= ?', [head.key, excessChars]);
}

export function searchText({ id, name, command, labels }: JobSummary): string {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return [id, name, command.join(' '), ...pairs].join('\n').toLowerCase();
}
