// Submitting a job through any launcher, and reading why jobs go where they do.
import { randomBytes } from 'node:crypto';
import { readJobSpec } from '@scansion/pool/match';
import { allocate } from '@scansion/pool/needs';
import {
  isActive,
  type Job,
  type JobSummary,
  type MatchFeed,
  maskSpec,
  Refusal,
  type Submitted,
} from '@scansion/protocol';
import type { submitSchema } from '@scansion/protocol/schemas';
import type * as z from 'zod';
import { trackerOf } from '../jobs/launcher-hooks.ts';
import type { Ledger } from '../jobs/ledger.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import type { JobModels } from '../needs/models.ts';
import { readLatestMatches } from '../store/read-matches.ts';
import type { Reader } from '../store/transaction.ts';
import type { BenchmarkList, BenchmarkRequest } from './launcher.ts';
import type { Launchers } from './launchers.ts';

const FEED = { waiting: 20, placed: 50 };

interface Parts {
  reader: Reader;
  ledger: Ledger;
  models: JobModels;
  launchers: Launchers;
  benchmarks: BenchmarkList;
}

export class Queue {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async submit(
    { job: fields, file, from, inputs: seen, on, dryRun }: z.output<typeof submitSchema>,
    owner: string,
  ): Promise<Submitted> {
    const { ledger, models, launchers, benchmarks } = this.#parts;
    const launcher = launchers.named(on);
    const written = readJobSpec(fields, file);
    ledger.commands.check(written);
    const spec = maskSpec(written);
    if (spec.benchmark !== null) benchmarks.demand(spec.benchmark);
    const { name, command } = spec;
    const directory = spec.directory ?? from ?? null;
    await launcher.admit?.(directory, dryRun);
    // A submitter in the job's directory has seen whatever files there are.
    const inputs = seen ?? (directory === from ? undefined : await launcher.findInputs?.(spec, directory));
    const predicted = await models.predict({ name, command, directory, inputs });
    const { allocation, warnings } = allocate(spec, predicted);
    const submission = { spec, submittedAt: Date.now(), allocation, predicted, warnings, attempts: [] };
    const id = randomBytes(5).toString('hex');
    const job = { id, spec, allocation, predicted, directory };
    if (dryRun) return { id: null, ...submission, ...(await launcher.submit(job)) };
    ledger.commands.keep(id, written);
    const progress = { attempts: [], placement: null, starters: [], isCancelled: false, failure: null };
    const origin = { ...submission, from: from ?? null, inputs, ...progress };
    const plan = await launcher
      .submit(job, { origin, owner, startedAt: submission.submittedAt })
      .catch((error) => this.#withdraw(id, error));
    return { id, ...submission, ...plan };
  }

  /** Whether the job is to be cancelled here, and not through its starters. */
  cancels({ job: { state }, pool }: Snapshot): boolean {
    return state === 'queued' || (state === 'running' && trackerOf(pool) !== undefined);
  }

  async cancel(snapshot: Snapshot): Promise<void> {
    await this.#parts.ledger.edit(snapshot.job.id, (draft) => {
      if (draft.record.submission) draft.record.submission.isCancelled = true;
      draft.touch();
    });
    this.#parts.launchers.of(snapshot)?.cancel?.(snapshot);
  }

  /** A job that its launcher refuses leaves nothing behind. */
  async #withdraw(id: string, refusal: unknown): Promise<never> {
    const { ledger, models } = this.#parts;
    await models.settled();
    const snapshot = await ledger.edit(id, (draft) => draft.snapshot).catch(() => undefined);
    if (snapshot && !isActive(snapshot.job)) await ledger.remove(snapshot);
    throw refusal;
  }

  /** What its launcher adds to a job as it is read: its match, and for a queued one the reason. */
  async describe(snapshot: Snapshot): Promise<Partial<Job>> {
    return this.#parts.launchers.of(snapshot)?.describe(snapshot) ?? {};
  }

  withReasons(jobs: JobSummary[]): JobSummary[] {
    return this.#parts.launchers.all.reduce((listed, launcher) => launcher.withReasons?.(listed) ?? listed, jobs);
  }

  async feed(): Promise<MatchFeed> {
    const { reader, launchers } = this.#parts;
    const placed = await readLatestMatches(reader, FEED.placed);
    const queues = launchers.all.map((launcher) => launcher.listWaiting(FEED.waiting));
    const waiting = queues.flatMap(({ first }) => first).slice(0, FEED.waiting);
    return {
      waiting: waiting.map((entry) => ({ ...entry, state: 'queued' })),
      queueLength: queues.reduce((sum, { count }) => sum + count, 0),
      placed,
    };
  }

  async runBenchmarks(asked: BenchmarkRequest, owner: string): Promise<{ jobs: string[] } | undefined> {
    const { launchers, benchmarks } = this.#parts;
    const launcher = launchers.named(asked.on);
    if (!launcher.runBenchmarks) throw new Refusal('bad-input', `No benchmarks run on ${asked.on}. Leave out --on.`);
    const submit = async (job: Record<string, unknown>) =>
      (await this.submit({ job, on: asked.on, dryRun: false }, owner)).id;
    return launcher.runBenchmarks(asked, { benchmarks, submit });
  }
}
