// Removes runs for good: their rows, what was learned from them, and their text in the home's files.
import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { attempt } from '@scansion/procfs';
import { isActive, type JobSummary, type Removal } from '@scansion/protocol';
import type { Ledger } from '../jobs/ledger.ts';
import type { Pool } from '../launchers/pool/index.ts';
import type { JobModels } from '../needs/models.ts';
import { endedAt } from '../store/read-recent.ts';
import { type NamedJob, readJobsWhere, readNamedJob } from '../store/remove-job.ts';
import type { Reader } from '../store/transaction.ts';
import type { Upkeep } from './upkeep.ts';

/** Less than a proxy or the command line waits. A large store is erased after the answer. */
const ERASING_MS = 20_000;
/** The job's id, the starter's, and a suffix. */
const SPOOL_NAME = /^(.*)\.[^.]+\.spool(?:\.[\w.]+)?$/;

export interface Choice {
  /** Ids, or names that stand for their latest run. */
  jobs?: string[] | undefined;
  olderThanDays?: number | undefined;
  labels?: Record<string, string> | undefined;
  dryRun?: boolean | undefined;
}

interface Parts {
  reader: Reader;
  ledger: Ledger;
  models: JobModels;
  pool: Pool;
  upkeep: Upkeep;
  storeFile: string;
}

async function choose({ jobs, olderThanDays, labels = {} }: Choice, { reader }: Parts) {
  const missing: string[] = [];
  if (!jobs) {
    const isOld = (job: JobSummary) =>
      olderThanDays === undefined || (!isActive(job) && endedAt(job) <= Date.now() - olderThanDays * 86_400_000);
    const isLabelled = (job: JobSummary) => Object.entries(labels).every(([key, value]) => job.labels[key] === value);
    return { chosen: await readJobsWhere(reader, (job) => isOld(job) && isLabelled(job)), missing };
  }
  const byId = new Map<string, NamedJob>();
  for (const asked of new Set(jobs)) {
    const job = await readNamedJob(reader, asked);
    if (job) byId.set(job.id, job);
    else missing.push(asked);
  }
  return { chosen: [...byId.values()], missing };
}

/** A damaged spool is kept for a person to look at, and one that is whole would bring its run back. */
function removeSpools(home: string, ids: Set<string>): void {
  const folder = join(home, 'spool');
  for (const name of attempt(() => readdirSync(folder)) ?? []) {
    if (ids.has(SPOOL_NAME.exec(name)?.[1] ?? '')) rmSync(join(folder, name), { force: true });
  }
}

export async function removeRuns(choice: Choice, parts: Parts): Promise<Removal> {
  const { ledger, models, pool, upkeep, storeFile } = parts;
  const { chosen, missing } = await choose(choice, parts);
  // Or a run could be learned from after the rest of it has gone.
  await models.caughtUp();
  const removed = choice.dryRun ? chosen.filter(({ id }) => !ledger.isInUse(id)) : await ledger.removeEnded(chosen);
  const ids = new Set(removed.map(({ id }) => id));
  const answer = {
    removed: removed.map(({ id, name }) => ({ id, name })),
    skipped: [
      ...missing.map((job) => ({ job, reason: 'not-found' }) as const),
      ...chosen.filter(({ id }) => !ids.has(id)).map(({ id }) => ({ job: id, reason: 'active' }) as const),
    ],
  };
  if (choice.dryRun) return { ...answer, isErased: false };
  removeSpools(dirname(storeFile), ids);
  // The feed of matches may hold one.
  pool.board.emit('changed');
  return { ...answer, isErased: await Promise.race([upkeep.erase(), delay(ERASING_MS, false, { ref: false })]) };
}
