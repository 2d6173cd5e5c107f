// Every change to a job goes through here. A job's edits run one at a time, the edits of all jobs share commits,
// and neither the caller nor any reader hears of an edit until it is on disk.

import { EventEmitter } from 'node:events';
import { dirname } from 'node:path';
import { isActive, type JobIdentity, messageOf, Refusal } from '@scansion/protocol';
import { log } from '../log.ts';
import type { Database } from '../store/database.ts';
import { writeInbox } from '../store/inbox.ts';
import { readHead, readHeadsIn, readLastJobKey } from '../store/read-jobs.ts';
import type { JobHead, StoredSubmission } from '../store/records.ts';
import { type NamedJob, removeForGood, removeJobs } from '../store/remove-job.ts';
import { makeRoom } from '../store/reserve.ts';
import { causeOf, type Transaction } from '../store/transaction.ts';
import { type JobWrite, writeJobs } from '../store/write-jobs.ts';
import { Batcher } from './batcher.ts';
import { Draft, type JobPolicies, type Pending } from './draft.ts';
import { outcomeOf } from './outcome.ts';
import { Restoration } from './restoration.ts';
import type { Snapshot } from './snapshot.ts';
import { TrueCommands } from './true-commands.ts';

export interface JobChange {
  id: string;
  name: string;
  /** Set when the job has just ended. */
  ended?: Snapshot | undefined;
  /** Whether the job is new or has another state, and so another place in the list. */
  moved: boolean;
  /** Whether it has just come back into memory, after the server's start. */
  isRestored?: boolean;
  /** The time of the earliest new sample, or Infinity. */
  samplesFromSeconds: number;
}

/** What is needed to create a job that the store does not have. */
interface NewJob {
  origin: JobIdentity | StoredSubmission;
  owner: string;
  startedAt: number;
}

interface EditOptions {
  orCreate?: NewJob;
  /** Undoes whatever the work did before it refused, at the price of a commit before it and a reload after. */
  revertible?: boolean;
}

interface Edit extends EditOptions {
  /** False if the work refused. */
  apply(draft: Draft | undefined): Promise<boolean>;
}

const REMOVALS_A_COMMIT = 1000;
const RESTORED_A_COMMIT = 16;

/** A commit costs a few milliseconds however little it holds, so on a busy server more jobs share each. */
const restMsAfter = ({ length }: JobWrite[]) => (length < 3 ? 0 : Math.min(80, 30 + length));

export class Ledger extends EventEmitter<{ changed: [JobChange]; restored: [] }> {
  readonly commands: TrueCommands;
  /** Until then, `running` may lack jobs. */
  isRestoring = true;
  readonly restoration = new Restoration((rows) => this.#write((transaction) => writeInbox(transaction, rows)));
  readonly #database: Database;
  readonly #policies: JobPolicies;
  readonly #drafts = new Map<string, Draft>();
  readonly #running = new Map<string, Snapshot>();
  readonly #queued = new Map<string, Snapshot>();
  readonly #queues = new Map<string, Batcher<Edit>>();
  readonly #commits = new Batcher<JobWrite>((writes) => this.#commit(writes), restMsAfter);
  #lastKey = 0;
  #isClosed = false;

  private constructor(database: Database, policies: JobPolicies) {
    super();
    // Each part of the server listens, and each peer that is connected.
    this.setMaxListeners(0);
    this.#database = database;
    this.#policies = policies;
    this.commands = new TrueCommands(dirname(database.file));
  }

  static async load(database: Database, policies: JobPolicies): Promise<Ledger> {
    const ledger = new Ledger(database, policies);
    ledger.#lastKey = await readLastJobKey(database);
    for (const head of await readHeadsIn(database, 'queued')) {
      try {
        const draft = await Draft.load(database, head, policies);
        if (draft.record.submission) ledger.commands.adopt(head.id, draft.record.submission.spec);
        ledger.#file(draft.snapshot);
        ledger.#drafts.set(head.id, draft);
      } catch (error) {
        log.error({ job: head.id, err: error }, 'Could not restore a queued job');
      }
    }
    await ledger.restoration.load(database, await readHeadsIn(database, 'running'));
    ledger.commands.keepOnly((id) => ledger.isInUse(id));
    return ledger;
  }

  /** Brings back the jobs that were running, as far as nothing else has asked for them first. */
  async restoreAll(): Promise<void> {
    const ids = this.restoration.ids;
    const restoreNext = async () => {
      for (let id = ids.shift(); id !== undefined && !this.#isClosed; id = ids.shift()) await this.restore(id, false);
    };
    await Promise.all(Array.from({ length: RESTORED_A_COMMIT }, restoreNext));
    this.isRestoring = false;
    this.emit('restored');
  }

  /** Settles once the job is in memory, if it was running when the server started, or has been given up. */
  async restore(id: string, isWanted = true): Promise<void> {
    if (!this.restoration.has(id)) return;
    if (isWanted) this.restoration.want(id);
    try {
      await this.edit(id, () => {});
    } catch (error) {
      // What the store refused for now is tried again with the job's next frame.
      if (!(error instanceof Refusal)) this.restoration.finish(id);
      if (!this.#isClosed) log.error({ job: id, err: error }, 'Could not restore a running job');
    }
  }

  /** The running jobs by id, as last committed. */
  get running(): ReadonlyMap<string, Snapshot> {
    return this.#running;
  }

  /** The submitted jobs that have no starter now. */
  get queued(): ReadonlyMap<string, Snapshot> {
    return this.#queued;
  }

  active(id: string): Snapshot | undefined {
    return this.#running.get(id) ?? this.#queued.get(id);
  }

  /** Whether the job is active or being edited. If not, a write that is under way has it to itself. */
  isInUse(id: string): boolean {
    return this.#queues.get(id)?.idle === false || this.active(id) !== undefined || this.restoration.has(id);
  }

  /** Unless it is revertible, `work` may refuse only while the draft is as it found it. */
  async edit<Result>(
    id: string,
    work: (draft: Draft) => Result | Promise<Result>,
    options?: EditOptions,
  ): Promise<Result> {
    const queue = this.#queues.get(id) ?? new Batcher<Edit>((edits) => this.#applyAll(id, edits));
    this.#queues.set(id, queue);
    let outcome = undefined as Refusal | [Result] | undefined;
    const apply = async (draft: Draft | undefined) => {
      try {
        if (draft) outcome = [await work(draft)];
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        outcome = error;
      }
      return Array.isArray(outcome);
    };
    try {
      await queue.add({ apply, ...options });
    } finally {
      if (queue.idle && this.#queues.get(id) === queue) this.#queues.delete(id);
    }
    if (Array.isArray(outcome)) return outcome[0];
    throw outcome ?? new Refusal('not-found', `The server has no job ${id}. Send "hello" first.`);
  }

  /** For a job that never ran, which is not worth rewriting the store's file for. */
  async remove({ head, job: { id, name } }: Snapshot): Promise<void> {
    const removed = await this.removeEnded([{ key: head.key, id, name }], removeJobs);
    if (removed.length === 0) throw new Refusal('conflict', `${name} has not ended. Wait for it, or cancel it first.`);
  }

  /** Answers with those that had ended. Their text stays in the store's file until the upkeep erases it. */
  async removeEnded(jobs: NamedJob[], removeRows = removeForGood): Promise<NamedJob[]> {
    const removed: NamedJob[] = [];
    for (let at = 0; at < jobs.length; at += REMOVALS_A_COMMIT) {
      const some = jobs.slice(at, at + REMOVALS_A_COMMIT);
      await Promise.all(some.map(({ id }) => this.#queues.get(id)?.drained()));
      makeRoom(dirname(this.#database.file));
      const ended = await this.#write(async (transaction) => {
        const free = some.filter(({ id }) => !this.isInUse(id));
        const keys = free.map(({ key }) => key);
        if (keys.length > 0) await removeRows(transaction, keys);
        return free;
      });
      for (const { id, name } of ended) this.tellRemoved(id, name);
      removed.push(...ended);
    }
    return removed;
  }

  /** For what is added to an active job as it is read. */
  tellChanged(id: string): void {
    const name = this.active(id)?.job.name;
    if (name) this.emit('changed', { id, name, moved: false, samplesFromSeconds: Infinity });
  }

  tellRemoved(id: string, name = id): void {
    this.emit('changed', { id, name, moved: true, samplesFromSeconds: Infinity });
  }

  /** Finishes the edits under way, and saves each running job whole, so that the next start replays nothing. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.restoration.drained();
    await Promise.all([...this.#queues.values()].map((queue) => queue.drained()));
    await Promise.allSettled([...this.#running.keys()].map((id) => this.#saveWhole(this.#drafts.get(id))));
  }

  async #applyAll(id: string, edits: Edit[]): Promise<void> {
    let draft = this.#drafts.get(id) ?? (await this.#loadDraft(id));
    // It goes back only once committed. After a failure, the next edit starts again from the disk.
    this.#drafts.delete(id);
    for (const { orCreate, revertible, apply } of edits) {
      draft ??= orCreate && this.#createDraft(id, orCreate);
      if (revertible) await this.#saveWhole(draft);
      const accepted = await apply(draft);
      if (revertible && !accepted) draft = await this.#loadDraft(id);
    }
    await this.#save(draft);
    if (draft && isActive(outcomeOf(draft.record))) this.#drafts.set(id, draft);
  }

  /** Frames alone can leave the lists of processes behind, and another release may read them differently. */
  async #saveWhole(draft: Draft | undefined): Promise<void> {
    if (draft && isActive(outcomeOf(draft.record))) draft.touch();
    await this.#save(draft);
  }

  async #save(draft: Draft | undefined): Promise<void> {
    const pending = draft?.takePending();
    if (!pending) return;
    await this.#commits.add(pending.write);
    this.#publish(pending);
  }

  async #restoreDraft(head: JobHead): Promise<Draft> {
    if (this.#isClosed) throw new Refusal('unavailable', 'The server is stopping. Try again later.');
    const draft = await Draft.load(this.#database, head, this.#policies);
    if (draft.record.submission) this.commands.adopt(head.id, draft.record.submission.spec);
    draft.takeIn(await this.restoration.takeHeld(head.id, this.#database));
    return draft;
  }

  async #loadDraft(id: string): Promise<Draft | undefined> {
    if (this.restoration.has(id)) return this.restoration.inTurn(id, (head) => this.#restoreDraft(head));
    const head = await readHead(this.#database.urgent, id);
    return head && Draft.load(this.#database.urgent, head, this.#policies);
  }

  #createDraft(id: string, { origin, owner, startedAt }: NewJob): Draft {
    return Draft.create({ key: ++this.#lastKey, id, owner, startedAt }, origin, this.#policies);
  }

  #commit(writes: JobWrite[]): Promise<void> {
    return this.#write((transaction) => writeJobs(transaction, writes));
  }

  async #write<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    try {
      return await this.#database.write(work);
    } catch (error) {
      log.error({ cause: messageOf(error) }, 'A commit failed');
      if (error instanceof Refusal) throw error;
      const cause = causeOf(error);
      throw new Refusal('unavailable', `The server could not write to its store (${cause}). Check its disk for room.`);
    }
  }

  #publish({ snapshot, write, samplesFromSeconds }: Pending): void {
    const { id, name, state } = snapshot.job;
    this.#file(snapshot);
    const isRestored = this.restoration.finish(id);
    const moved = isRestored || !isActive({ state }) || write.before?.state !== state;
    this.emit('changed', {
      id,
      name,
      moved,
      isRestored,
      samplesFromSeconds,
      ended: isActive({ state }) ? undefined : snapshot,
    });
  }

  #file(snapshot: Snapshot): void {
    const { id, state } = snapshot.job;
    this.commands.follow(id, state);
    for (const [own, jobs] of [
      ['running', this.#running],
      ['queued', this.#queued],
    ] as const) {
      if (state === own) jobs.set(id, snapshot);
      else jobs.delete(id);
    }
  }
}
