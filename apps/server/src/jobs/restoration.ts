// The jobs that were running when the server last stopped, until each is back in memory. That takes a replay of about a
// minute of its frames, so they are restored one at a time while the server answers, and their new frames are held for them.
import type { Frame, Identity } from '@scansion/protocol';
import { type HeldFrame, readInbox, readStoredSeqs, rowsForInbox } from '../store/inbox.ts';
import type { JobHead } from '../store/records.ts';
import type { Cell, Reader } from '../store/transaction.ts';
import { Batcher } from './batcher.ts';

const REST_MS = 50;

interface Unrestored {
  head: JobHead;
  /** By starter. Undefined once the held frames have been read, since later ones would be missed. */
  lastSeqs: Map<string, number> | undefined;
  isWanted: boolean;
  /** Settles once the frames that were last held are on disk, or have been refused. */
  stored?: Promise<unknown>;
}

export class Restoration {
  readonly #jobs = new Map<string, Unrestored>();
  readonly #commits: Batcher<Cell[][]>;
  readonly #waiting: { id: string; begin(): void }[] = [];
  #isBusy = false;

  constructor(commit: (rows: Cell[][]) => Promise<void>) {
    this.#commits = new Batcher(
      (batches) => commit(batches.flat()),
      () => REST_MS,
    );
  }

  async load(reader: Reader, heads: JobHead[]): Promise<void> {
    const seqs = heads.length > 0 ? await readStoredSeqs(reader) : undefined;
    for (const head of heads) this.#jobs.set(head.id, { head, lastSeqs: seqs?.get(head.key), isWanted: false });
  }

  get ids(): string[] {
    return [...this.#jobs.keys()];
  }

  get size(): number {
    return this.#jobs.size;
  }

  has(id: string): boolean {
    return this.#jobs.has(id);
  }

  /** Someone is looking at it, so it goes before the others. */
  want(id: string): void {
    const job = this.#jobs.get(id);
    if (job) job.isWanted = true;
  }

  /**
   * Stores these frames for later, and answers with the last that is stored of this starter. Undefined if they need the
   * job itself: it is restored, or they end it, or only its record can tell whether they may be taken.
   */
  hold(id: string, starter: string, holder: Identity, frames: readonly Frame[]): Promise<number> | undefined {
    const job = this.#jobs.get(id);
    const { head, lastSeqs } = job ?? {};
    const isOwner = holder.role === 'operator' || holder.name === head?.owner;
    if (!job || !head || !lastSeqs?.has(starter) || !isOwner || frames.some(({ end }) => end)) return undefined;
    const stored = frames.length > 0 ? this.#commits.add(rowsForInbox(head.key, starter, frames)) : Promise.resolve();
    if (frames.length > 0) job.stored = stored.catch(() => {});
    return stored.then(() => {
      const lastSeq = frames.reduce((last, { seq }) => Math.max(last, seq), lastSeqs.get(starter) ?? 0);
      lastSeqs.set(starter, lastSeq);
      return lastSeq;
    });
  }

  /** No more frames are held for it. Answers with those that were. */
  async takeHeld(id: string, reader: Reader): Promise<HeldFrame[]> {
    const job = this.#jobs.get(id) as Unrestored;
    job.lastSeqs = undefined;
    await job.stored;
    return readInbox(reader, job.head.key);
  }

  async inTurn<Result>(id: string, work: (head: JobHead) => Promise<Result>): Promise<Result> {
    const job = this.#jobs.get(id) as Unrestored;
    if (this.#isBusy) await new Promise<void>((begin) => this.#waiting.push({ id, begin }));
    this.#isBusy = true;
    try {
      return await work(job.head);
    } finally {
      const wanted = this.#waiting.findIndex((each) => this.#jobs.get(each.id)?.isWanted);
      const [next] = this.#waiting.splice(Math.max(0, wanted), 1);
      this.#isBusy = next !== undefined;
      next?.begin();
    }
  }

  /** Says whether it was still to be restored. */
  finish(id: string): boolean {
    return this.#jobs.delete(id);
  }

  drained(): Promise<void> {
    return this.#commits.drained();
  }
}
