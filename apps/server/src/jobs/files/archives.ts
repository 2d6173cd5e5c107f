// Where the archives of jobs' files lie in the home, and for how long.
import { createHash } from 'node:crypto';
import { linkSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '@scansion/procfs';
import { formatBytes, LIMITS, Refusal } from '@scansion/protocol';
import { type Part, writePart } from './parts.ts';

const HOUR_MS = 3_600_000;
/** Of one token's uploads that no job has taken. */
const MOST_WAITING_BYTES = 2 * LIMITS.transferBytes;

const namesIn = (folder: string) => attempt(() => readdirSync(folder)) ?? [];
const statsOf = (path: string) => statSync(path, { throwIfNoEntry: false });

export class Archives {
  readonly #uploads: string;
  readonly #jobs: string;

  constructor(home: string) {
    this.#uploads = join(home, 'files', 'uploads');
    this.#jobs = join(home, 'files', 'jobs');
  }

  pathsOf(job: string): { sent: string; fetched: string } {
    return { sent: join(this.#jobs, `${job}.sent.tar`), fetched: join(this.#jobs, `${job}.fetched.tar`) };
  }

  /** Each token has uploads of its own. */
  async receive(owner: string, upload: string, part: Part): Promise<void> {
    const path = this.#uploadPath(owner, upload);
    const sizes =
      part.at > 0 ? [] : namesIn(dirname(path)).map((name) => statsOf(join(dirname(path), name))?.size ?? 0);
    if (sizes.reduce((sum, size) => sum + size, part.of) > MOST_WAITING_BYTES && sizes.length > 0) {
      throw new Refusal(
        'too-large',
        `A token may have ${formatBytes(MOST_WAITING_BYTES)} of uploads that no job has taken. They go after an hour.`,
      );
    }
    await writePart(path, part);
  }

  /** Makes the job's own link to an upload, and answers with its size. The jobs of an array share one. */
  adopt(job: string, owner: string, upload: string | undefined): number {
    const [{ sent }, source] = [this.pathsOf(job), this.#uploadPath(owner, upload ?? 'none')];
    const size = statsOf(source)?.size;
    if (size === undefined) {
      throw new Refusal(
        'bad-input',
        'The job sends files, which have not been uploaded. Submit it with: scansion submit',
      );
    }
    this.prepare();
    rmSync(sent, { force: true });
    linkSync(source, sent);
    utimesSync(sent, new Date(), new Date());
    return size;
  }

  prepare(): void {
    mkdirSync(this.#jobs, { recursive: true, mode: 0o700 });
  }

  dropUpload(owner: string, upload: string | undefined): void {
    if (upload) rmSync(this.#uploadPath(owner, upload), { force: true });
  }

  drop(job: string, ...which: ('sent' | 'fetched')[]): void {
    for (const name of which)
      for (const suffix of ['', '.part']) rmSync(this.pathsOf(job)[name] + suffix, { force: true });
  }

  prune(isInUse: (job: string) => boolean): void {
    const dropIfOlder = (path: string, ms: number) =>
      Date.now() - (statsOf(path)?.mtimeMs ?? Infinity) > ms && rmSync(path, { force: true });
    for (const owner of namesIn(this.#uploads)) {
      for (const name of namesIn(join(this.#uploads, owner))) dropIfOlder(join(this.#uploads, owner, name), HOUR_MS);
    }
    for (const name of namesIn(this.#jobs)) {
      if (isInUse(name.replace(/\..*/, ''))) continue;
      dropIfOlder(join(this.#jobs, name), name.endsWith('.fetched.tar') ? LIMITS.fetchedDays * 24 * HOUR_MS : HOUR_MS);
    }
  }

  #uploadPath(owner: string, upload: string): string {
    return join(this.#uploads, createHash('sha256').update(owner).digest('hex').slice(0, 16), upload);
  }
}
