// Submitting a job through any launcher, and reading why jobs go where they do.
import { randomBytes } from 'node:crypto';
import { readJobSpec, taskCountOf } from '@scansion/pool/match';
import { allocate } from '@scansion/pool/needs';
import {
  type Allocation,
  CLUSTERS,
  isActive,
  isCluster,
  type Job,
  type JobSpec,
  type JobSummary,
  launcherOf,
  type MatchFeed,
  maskSpec,
  Refusal,
  runsInScratch,
  type Submitted,
} from '@scansion/protocol';
import type { submitSchema } from '@scansion/protocol/schemas';
import type * as z from 'zod';
import { isProven, type Transfers } from '../jobs/files/transfers.ts';
import { trackerOf } from '../jobs/launcher-hooks.ts';
import type { Ledger } from '../jobs/ledger.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import type { JobModels } from '../needs/models.ts';
import { readLatestMatches } from '../store/read-matches.ts';
import type { StoredSubmission } from '../store/records.ts';
import type { Reader } from '../store/transaction.ts';
import type { BenchmarkList, BenchmarkRequest, Launcher, NewJob } from './launcher.ts';
import type { Launchers } from './launchers.ts';

const FEED = { waiting: 20, placed: 50 };

interface Parts {
  reader: Reader;
  ledger: Ledger;
  models: JobModels;
  launchers: Launchers;
  benchmarks: BenchmarkList;
  transfers: Transfers;
}

type Request = z.output<typeof submitSchema>;

/** A submission whose job has been read. */
interface Entry
  extends Pick<Request, 'on' | 'from' | 'inputs' | 'sent' | 'dryRun'>,
    Pick<StoredSubmission, 'landsFiles' | 'homeKey'> {
  spec: JobSpec;
  owner: string;
  /** These three are for a peer's job. */
  isGuest?: true;
  id?: string | undefined;
  allocation?: Allocation;
}

function entryOf({ job, file, proof, ...request }: Request, owner: string): Entry {
  return { ...request, spec: readJobSpec(job, file), owner, landsFiles: isProven(request.from, proof) };
}

export class Queue {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async submit(request: Request, owner: string): Promise<Submitted> {
    return this.enqueue(entryOf(request, owner));
  }

  async enqueue(entry: Entry): Promise<Submitted> {
    const { launchers, transfers } = this.#parts;
    const launcher = launchers.named(launcherOf(entry.on));
    const { job, submission, create } = await this.#prepare(entry, launcher);
    if (entry.dryRun) return { id: null, ...submission, ...(await launcher.submit(job)) };
    const plan = await launcher.submit(job, create()).catch((error) => this.#withdraw([job.id], error));
    transfers.archives.dropUpload(entry.owner, entry.sent?.upload);
    return { id: job.id, ...submission, ...plan };
  }

  /** Answers with null, and submits nothing, unless their launcher takes them as one array. */
  async submitArray(requests: Request[], owner: string): Promise<string[] | null> {
    const entries = requests.map((request) => entryOf(request, owner));
    const on = entries[0]?.on ?? '';
    const launcher = this.#parts.launchers.named(launcherOf(on));
    if (!launcher.submitArray || entries.some((entry) => entry.on !== on || entry.dryRun)) return null;
    const prepared = [];
    for (const entry of entries) prepared.push(await this.#prepare(entry, launcher));
    const ids = prepared.map(({ job }) => job.id);
    const jobs = prepared.map(({ job, create }) => ({ job, created: create() }));
    if (await launcher.submitArray(jobs).catch((error) => this.#withdraw(ids, error))) return ids;
    for (const id of ids) this.#parts.transfers.archives.drop(id, 'sent');
    return null;
  }

  async #prepare(entry: Entry, launcher: Launcher) {
    const { ledger, models, benchmarks, transfers } = this.#parts;
    const { spec: written, on, from, owner, id = randomBytes(5).toString('hex'), homeKey } = entry;
    ledger.commands.check(written);
    const spec = maskSpec(written);
    if (spec.benchmark !== null) benchmarks.demand(spec.benchmark);
    const [isScratch, isOfTasks] = [
      runsInScratch(spec, on) || (entry.isGuest && spec.directory === null),
      taskCountOf(spec) > 1,
    ];
    if (isOfTasks && launcherOf(on) !== 'peer' && !(isCluster(on) && CLUSTERS[on].runsTasks)) {
      throw new Refusal(
        'bad-input',
        'Only Slurm runs a job of several tasks or nodes. Add --on slurm, or ask for --cores.',
      );
    }
    const { name, command } = spec;
    const directory = spec.directory ?? (isScratch ? null : from) ?? null;
    await launcher.admit?.(directory, entry.dryRun);
    // A submitter in the job's directory has seen whatever files there are.
    const inputs =
      entry.inputs ?? (isScratch || directory === from ? undefined : await launcher.findInputs?.(spec, directory));
    // What other people's runs needed is no business of a peer's.
    const predicted = entry.isGuest
      ? null
      : await models.predict({ name, command, directory: directory ?? from ?? null, inputs });
    // Earlier runs say what all the tasks needed together.
    const learned = allocate(spec, isOfTasks ? null : predicted);
    const allocation = entry.allocation ?? learned.allocation;
    const sentBytes = spec.send ? (entry.sent?.bytes ?? 0) : 0;
    const hasFiles = isScratch || spec.send !== undefined || spec.fetch !== undefined;
    const files = hasFiles ? { directory: from ?? null, sentBytes, fetched: null } : undefined;
    const submission = {
      spec,
      submittedAt: Date.now(),
      allocation,
      predicted,
      warnings: learned.warnings,
      attempts: [],
      files,
    };
    const create = (): NewJob => {
      if (files && spec.send) files.sentBytes = transfers.archives.adopt(id, owner, entry.sent?.upload);
      if (spec.fetch) transfers.archives.prepare();
      ledger.commands.keep(id, written);
      const progress = { attempts: [], placement: null, starters: [], isCancelled: false, failure: null };
      const place = { from: isScratch ? null : (from ?? null), inputs, landsFiles: entry.landsFiles, homeKey };
      return { origin: { ...submission, ...place, ...progress }, owner, startedAt: submission.submittedAt };
    };
    return { job: { id, spec, allocation, predicted, directory, sentBytes, on }, submission, create };
  }

  /** Whether the job is to be cancelled here, and not through its starters. */
  cancels({ job: { state }, pool }: Snapshot): boolean {
    return state === 'queued' || (state === 'running' && trackerOf(pool) !== undefined);
  }

  async cancel(snapshot: Snapshot): Promise<void> {
    await this.#parts.ledger.edit(snapshot.job.id, (draft) => {
      draft.changeSubmission((submission) => {
        submission.isCancelled = true;
      });
    });
    this.#parts.launchers.of(snapshot)?.cancel?.(snapshot);
  }

  /** A job that its launcher refuses leaves nothing behind. */
  async #withdraw(ids: string[], refusal: unknown): Promise<never> {
    const { ledger, models, transfers } = this.#parts;
    await models.settled();
    for (const id of ids) {
      const snapshot = await ledger.edit(id, (draft) => draft.snapshot).catch(() => undefined);
      if (snapshot && !isActive(snapshot.job)) await ledger.remove(snapshot);
      if (!snapshot) transfers.archives.drop(id, 'sent');
    }
    throw refusal;
  }

  /** What its launcher adds to a job as it is read: its match, and for a queued one the reason. */
  async describe(snapshot: Snapshot): Promise<Partial<Job>> {
    const described = (await this.#parts.launchers.of(snapshot)?.describe(snapshot)) ?? {};
    const [headline, domains] = [this.#parts.transfers.headlineOf(snapshot.job.id), snapshot.pool?.domains];
    const match = described.match && domains && { domains, ...described.match };
    return { ...described, ...(headline && { headline }), ...(match && { match }) };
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
    const submit = async (job: Record<string, unknown>, from?: string) =>
      (await this.enqueue({ spec: readJobSpec(job), on: asked.on, from, landsFiles: true, dryRun: false, owner })).id;
    return launcher.runBenchmarks(asked, { benchmarks, submit });
  }
}
