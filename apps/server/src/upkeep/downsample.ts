// Downsampling an old run keeps its page, its report and a coarse form of its charts, and drops its frames.
import { LIMITS } from '@scansion/protocol';
import type { Ledger } from '../jobs/ledger.ts';
import { sealedSampleLog } from '../samples/sample-log.ts';
import { readSummaryHeads, summarise } from '../samples/summaries.ts';
import type { Database } from '../store/database.ts';
import { readStarterHeads } from '../store/read-jobs.ts';
import { packState, unpackState } from '../store/records.ts';
import { type Cell, marks, type Transaction } from '../store/transaction.ts';
import { headOver, readBlockHeads } from './summarise.ts';

const MOST_BUCKETS = 128;
const LEAST_BUCKET_SECONDS = 8;

export interface EndedJob {
  key: number;
  id: string;
  /** When the server learned of its end, which for an imported run is long after. */
  closedAt: number;
}

interface Downsampled extends EndedJob {
  bucketSeconds: number;
  summaries: Cell[][];
}

async function prepare(database: Database, job: EndedJob): Promise<Downsampled> {
  const parts = [...(await readSummaryHeads(database, job.key)), ...(await readBlockHeads(database, job.key))];
  const { toSeconds } = headOver(parts, 0);
  const bucketSeconds = Math.max(LEAST_BUCKET_SECONDS, 2 ** Math.ceil(Math.log2(toSeconds / MOST_BUCKETS)));
  if (parts.length === 0) return { ...job, bucketSeconds, summaries: [] };
  const offsets = (await readStarterHeads(database, job.key)).map(({ offsetSeconds }) => offsetSeconds);
  const summary = await summarise(database, sealedSampleLog(job.key), offsets, headOver(parts, bucketSeconds));
  return { ...job, bucketSeconds, summaries: [summary] };
}

/** Answers with the bytes that the rows held. */
async function drop(transaction: Transaction, table: string, bytes: string, where: string, keys: Cell[]) {
  const rows = `FROM ${table} WHERE job_key IN (${marks(keys)}) AND ${where}`;
  const [sum] = await transaction.read<{ bytes: number | null }>(`SELECT sum(${bytes})::DOUBLE AS bytes ${rows}`, keys);
  if (sum?.bytes) await transaction.run(`DELETE ${rows}`, keys);
  return sum?.bytes ?? 0;
}

async function commit(transaction: Transaction, prepared: Downsampled[]): Promise<number> {
  const all = prepared.map(({ key }) => key);
  const stored = await transaction.read<{ key: number; closedAt: number; state: Uint8Array }>(
    `SELECT job_key AS key, closed_at AS closedAt, final_states.state FROM final_states JOIN jobs USING (job_key)
     WHERE job_key IN (${marks(all)})`,
    all,
  );
  // A job that was lost may have come back and ended again meanwhile.
  const runs = stored.flatMap(({ key, closedAt, state }) => {
    const run = prepared.find((one) => one.key === key && one.closedAt === closedAt);
    return run ? { ...run, state: packState({ ...unpackState(state), foldedSeconds: run.bucketSeconds }) } : [];
  });
  if (runs.length === 0) return 0;
  const keys = runs.map(({ key }) => key);
  const packed = 'octet_length(samples) + octet_length(spans)';
  const isUnshown = `to_char <= (SELECT max(to_char) FROM output AS own WHERE own.job_key = output.job_key) - ${LIMITS.outputCharsShown}`;
  const droppedBytes =
    (await drop(transaction, 'blocks', `${packed} + octet_length(changes)`, 'true', keys)) +
    (await drop(transaction, 'summaries', packed, 'true', keys)) +
    (await drop(transaction, 'output', 'strlen(text)', isUnshown, keys));
  const summaries = runs.flatMap((run) => run.summaries);
  await transaction.append('summaries', summaries);
  await transaction.run(`DELETE FROM final_states WHERE job_key IN (${marks(keys)})`, keys);
  await transaction.append(
    'final_states',
    runs.map(({ key, state }) => [key, state]),
  );
  await transaction.run(`UPDATE jobs SET is_folded = 1 WHERE job_key IN (${marks(keys)})`, keys);
  return summaries
    .flat()
    .reduce<number>((bytes, cell) => bytes - (cell instanceof Uint8Array ? cell.length : 0), droppedBytes);
}

/** Answers with about how many bytes it saved. */
export async function downsampleJobs(database: Database, ledger: Ledger, jobs: EndedJob[]): Promise<number> {
  const runs: Downsampled[] = [];
  for (const job of jobs) runs.push(await prepare(database, job));
  return database.write(async (transaction) => {
    const free = runs.filter(({ id }) => !ledger.isInUse(id));
    return free.length > 0 ? commit(transaction, free) : 0;
  });
}
