// The files that travel with submitted jobs. A launcher has a job's archive in place by the time that it says that the
// job has ended. This then puts the files where they belong, and only after that has the job ended for its readers.
import { lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '@scansion/procfs';
import { describeProgress, type Job, type JobFiles, messageOf } from '@scansion/protocol';
import { type Progress, unpack } from '@scansion/transfer';
import { givenUmask } from '../../access/umask.ts';
import { log } from '../../log.ts';
import type { JobChange, Ledger } from '../ledger.ts';
import type { Snapshot } from '../snapshot.ts';
import { Archives } from './archives.ts';

const PRUNE_MS = 600_000;
/** Progress is told this often, and is forgotten after ten times as long. */
const TELL_MS = 500;
const RETRY_MS = 5000;
const DEEDS = { sent: 'Sending', fetched: 'Fetching' };

type Fetched = NonNullable<JobFiles['fetched']>;

/** Whoever could make this file in the directory may write there as the server's user does. */
export function isProven(directory: string | undefined, proof: string | undefined): boolean {
  const stats = directory && proof ? attempt(() => lstatSync(join(directory, `.scansion-${proof}`))) : undefined;
  return stats !== undefined && stats.uid === process.getuid?.();
}

export class Transfers {
  readonly archives: Archives;
  readonly #ledger: Ledger;
  readonly #landing = new Set<string>();
  readonly #moving = new Map<string, { text: string; atMs: number }>();
  readonly #timer: NodeJS.Timeout;

  constructor(home: string, ledger: Ledger) {
    this.archives = new Archives(home);
    this.#ledger = ledger;
    this.#timer = setInterval(() => attempt(() => this.archives.prune((id) => ledger.isInUse(id))), PRUNE_MS).unref();
    ledger.on('changed', (change) => this.#notice(change));
  }

  close(): void {
    clearInterval(this.#timer);
  }

  progressOf(id: string, which: keyof typeof DEEDS): Progress {
    return (moved) => {
      const isDone = moved.doneBytes >= moved.totalBytes;
      if (!isDone && performance.now() - (this.#moving.get(id)?.atMs ?? -Infinity) < TELL_MS) return;
      if (isDone) this.#moving.delete(id);
      else
        this.#moving.set(id, {
          text: `${DEEDS[which]} its files: ${describeProgress(moved)}.`,
          atMs: performance.now(),
        });
      this.#ledger.tellChanged(id);
    };
  }

  /** While its files are on their way. */
  headlineOf(id: string): Job['headline'] | undefined {
    const { text = '', atMs = -Infinity } = this.#moving.get(id) ?? {};
    return performance.now() - atMs < 10 * TELL_MS ? { text, tone: 'info' } : undefined;
  }

  /** Its user has the files that the server kept. */
  async release(id: string): Promise<void> {
    await this.#ledger.edit(id, (draft) =>
      draft.changeSubmission((submission) => {
        const { files } = submission;
        if (files?.fetched?.state === 'kept')
          submission.files = { ...files, fetched: { ...files.fetched, state: 'landed', problem: null } };
      }),
    );
    this.archives.drop(id, 'fetched');
  }

  #notice({ id, moved, ended }: JobChange): void {
    const active = this.#ledger.active(id);
    if (active?.awaitedFiles && !this.#landing.has(id)) void this.#finish(active);
    if (active || !moved || (ended && !ended.pool?.files)) return;
    this.#moving.delete(id);
    // With no snapshot, the job has been removed.
    const isOver = !ended || ended.pool?.files?.fetched?.state === 'landed';
    attempt(() => this.archives.drop(id, 'sent', ...(isOver ? (['fetched'] as const) : [])));
  }

  async #finish(snapshot: Snapshot): Promise<void> {
    const { id, name } = snapshot.job;
    this.#landing.add(id);
    try {
      const fetched = await this.#land(snapshot);
      await this.#ledger.edit(id, (draft) =>
        draft.changeSubmission((submission) => {
          submission.files &&= { ...submission.files, fetched };
        }),
      );
    } catch (error) {
      log.error({ job: id, cause: messageOf(error) }, "Could not note a job's files");
      setTimeout(() => this.#notice({ id, name, moved: false, samplesFromSeconds: Infinity }), RETRY_MS).unref();
    } finally {
      this.#landing.delete(id);
    }
  }

  async #land({ job, pool, awaitedFiles }: Snapshot): Promise<Fetched> {
    const archive = this.archives.pathsOf(job.id).fetched;
    const bytes = statSync(archive, { throwIfNoEntry: false })?.size;
    const unknown = { bytes: bytes ?? 0, missing: [] };
    if (awaitedFiles?.problem || bytes === undefined) {
      return { ...unknown, state: 'failed', problem: awaitedFiles?.problem ?? 'They did not arrive from its host.' };
    }
    const directory = pool?.landsFiles && pool.files?.directory;
    if (!directory) return { ...unknown, state: 'kept', problem: null };
    const umask = Number.parseInt(givenUmask() ?? '022', 8);
    return unpack(archive, { directory, named: pool.spec.fetch ?? [], umask, job: job.id }).then(
      (missing) => ({ state: 'landed', bytes, missing, problem: null }),
      (error) => ({ ...unknown, state: 'kept', problem: messageOf(error) }),
    );
  }
}
