// Submitting to the pool, and reading why jobs go where they do.
import { randomBytes } from 'node:crypto';
import { findInputs } from '@scansion/agent/job-files';
import { readJobSpec } from '@scansion/pool/match';
import { allocate } from '@scansion/pool/needs';
import {
  type Inputs,
  isActive,
  isInTouch,
  type Job,
  type JobSpec,
  type JobSummary,
  LIMITS,
  type Match,
  type MatchFeed,
  maskSpec,
  Refusal,
  type Submitted,
} from '@scansion/protocol';
import type { submitSchema } from '@scansion/protocol/schemas';
import type * as z from 'zod';
import type { Ledger } from '../../jobs/ledger.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import type { JobModels } from '../../needs/models.ts';
import { readLatestMatches, readMatch } from '../../store/read-matches.ts';
import type { Reader } from '../../store/transaction.ts';
import type { Slurm } from '../slurm/slurm.ts';
import type { Benchmarks } from './benchmarks.ts';
import type { Board } from './board.ts';
import type { Directories } from './directories.ts';
import { entryOf } from './dispatcher.ts';
import type { Hosts } from './hosts.ts';

const FEED = { waiting: 20, placed: 50 };
/** In a large pool, the rest of a page's queued jobs get no reason of their own. */
const EXPLAINING_MS = 20;

interface Parts {
  reader: Reader;
  ledger: Ledger;
  hosts: Hosts;
  board: Board;
  directories: Directories;
  models: JobModels;
  benchmarks: Benchmarks;
  slurm: Slurm;
}

const headlineOf = ({ summary, outcome }: Match): Job['headline'] => ({
  text: summary,
  tone: outcome === 'never' ? 'warning' : 'info',
});

export class Queue {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async submit(
    { job: fields, file, from, inputs: seen, cost, on, dryRun }: z.output<typeof submitSchema>,
    owner: string,
  ): Promise<Submitted> {
    const { ledger, hosts, board, directories, models, benchmarks, slurm } = this.#parts;
    if (cost) hosts.addOverhead(cost);
    const written = readJobSpec(fields, file);
    ledger.commands.check(written);
    const spec = maskSpec(written);
    if (spec.benchmark !== null) benchmarks.demand(spec.benchmark);
    if (!dryRun && board.queueLength >= LIMITS.queuedJobs) {
      throw new Refusal('too-large', `At most ${LIMITS.queuedJobs} jobs may wait. Submit this one later.`);
    }
    const { name, command } = spec;
    const directory = spec.directory ?? from ?? null;
    if (directory !== null && on === 'pool') await directories.survey(directory);
    // A submitter in the job's directory has seen whatever files there are.
    const inputs = seen ?? (directory === from ? undefined : await this.#findInputs(spec, directory, on));
    const predicted = await models.predict({ name, command, directory, inputs });
    const { allocation, warnings } = allocate(spec, predicted);
    const submission = { spec, submittedAt: Date.now(), allocation, predicted, warnings, attempts: [] };
    const id = randomBytes(5).toString('hex');
    if (!dryRun) ledger.commands.keep(id, written);
    const progress = { attempts: [], placement: null, starters: [], isCancelled: false, failure: null };
    const origin = { ...submission, from: from ?? null, inputs, ...progress };
    const job = { id, spec, allocation, predicted, directory };
    if (on === 'slurm') {
      const sent = await slurm
        .submit(job, origin, dryRun ? undefined : owner)
        .catch((error) => this.#withdraw(id, error));
      return { id: dryRun ? null : id, ...submission, ...sent };
    }
    const match = board.explain(job);
    if (dryRun) return { id: null, ...submission, match };
    await ledger.edit(id, () => {}, { orCreate: { origin, owner, startedAt: submission.submittedAt } });
    return { id, ...submission, match };
  }

  /** A browser cannot see the job's files, so they are sized up where the job could run. Slurm's nodes share ours. */
  async #findInputs(spec: JobSpec, directory: string | null, on: 'pool' | 'slurm'): Promise<Inputs | undefined> {
    const { hosts, board } = this.#parts;
    if (on === 'slurm') return findInputs(spec.command, directory);
    const { allocation } = allocate(spec, null);
    const { hosts: ranked } = board.explain({ id: '', spec, allocation, predicted: null, directory });
    const best = ranked.find(({ name, failures }) => hosts.link(name) && !failures.some(({ never }) => never));
    const link = best && hosts.link(best.name);
    return link?.inputs(spec.command, directory).catch(() => undefined);
  }

  /** For a job that has no starter to tell. If one is on its way, the dispatcher tells it. */
  async cancel(snapshot: Snapshot): Promise<void> {
    await this.#parts.ledger.edit(snapshot.job.id, (draft) => {
      if (draft.record.submission) draft.record.submission.isCancelled = true;
      draft.touch();
    });
    if (snapshot.pool?.slurm) this.#parts.slurm.cancel(snapshot);
  }

  /** A job that Slurm refuses leaves nothing behind. */
  async #withdraw(id: string, refusal: unknown): Promise<never> {
    const { ledger, models } = this.#parts;
    await models.settled();
    const snapshot = await ledger.edit(id, (draft) => draft.snapshot).catch(() => undefined);
    if (snapshot && !isActive(snapshot.job)) await ledger.remove(snapshot);
    throw refusal;
  }

  /** What the pool adds to a job as it is read: its match, and for a queued one the reason. */
  async describe(snapshot: Snapshot): Promise<Partial<Job>> {
    const { reader, board, slurm } = this.#parts;
    const { job, head, pool } = snapshot;
    if (pool?.slurm) return slurm.describe(snapshot);
    const waiting = board.waiting(job.id);
    if (waiting) {
      const match = { ...board.explain(waiting), chosen: null, reserved: undefined };
      return { match, headline: headlineOf(match) };
    }
    const match = pool ? await readMatch(reader, head.key) : null;
    const host = job.state === 'queued' && pool?.placement?.host;
    if (!host || board.hosts.some((each) => each.name === host && isInTouch(each))) return { match };
    const text = `Contact with ${host} was lost as the job was sent there. It waits for word, so that it never runs twice.`;
    return { match, connected: false, headline: { text, tone: 'warning' } };
  }

  withReasons(jobs: JobSummary[]): JobSummary[] {
    const { board } = this.#parts;
    const untilMs = performance.now() + EXPLAINING_MS;
    return jobs.map((job) => {
      const waiting = performance.now() < untilMs && board.waiting(job.id);
      return waiting ? { ...job, headline: headlineOf(board.explain(waiting)) } : job;
    });
  }

  async feed(): Promise<MatchFeed> {
    const { reader, board, slurm } = this.#parts;
    const placed = await readLatestMatches(reader, FEED.placed);
    const waiting = board.head(FEED.waiting).map((job) => ({ ...entryOf(job, board.explain(job)), chosen: null }));
    const inSlurm = slurm.waiting;
    const first = [...waiting, ...inSlurm].slice(0, FEED.waiting);
    return {
      waiting: first.map((entry) => ({ ...entry, state: 'queued' })),
      queueLength: board.queueLength + inSlurm.length,
      placed,
    };
  }
}
