// The server's way to HTCondor: its slots, and the jobs that are submitted through it.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Analysis, labelsReadBy, planForCondor, readSlots, SLOT_ATTRIBUTES } from '@scansion/pool/condor';
import { type Cluster, type Job, type JobSummary, LIMITS, type Match, messageOf } from '@scansion/protocol';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { readMatch } from '../../store/read-matches.ts';
import { beginAttempt, hopeless, placedOn } from '../batch/attempts.ts';
import { BatchLauncher } from '../batch/batch-launcher.ts';
import { benchmarkHosts } from '../batch/benchmarking.ts';
import { Reading } from '../batch/reading.ts';
import { Scores } from '../batch/scores.ts';
import type {
  Address,
  Asked,
  BenchmarkMeans,
  BenchmarkRequest,
  LauncherContext,
  LauncherKind,
  NewJob,
  Plan,
} from '../launcher.ts';
import { failJob, newStarterId, orderFor } from '../orders.ts';
import { Analyses } from './analyses.ts';
import { askCondor } from './client.ts';
import { Follower } from './follower.ts';
import { Launches, STARTER } from './launches.ts';
import { batchRunOf, type CondorProgress, tracker } from './progress.ts';

const UNHEARD = {
  jobId: null,
  status: 'idle',
  slot: null,
  evictions: 0,
  exitCode: null,
  hold: null,
  latestStart: 0,
  lastWords: '',
} as const;
const RUN_STARTER = `exec "$SCANSION_NODE" "$_CONDOR_SCRATCH_DIR/${STARTER}" "$@"`;

/** `labels` are the attributes that jobs have asked about, since a slot has hundreds. */
function makeReading(labels: Set<string>): Reading<Cluster> {
  const isInUse = Boolean(process.env.CONDOR_CONFIG) || existsSync('/etc/condor/condor_config');
  return new Reading<Cluster>({ nodes: [], heardAt: null, problem: null }, isInUse, async () => {
    const names = [...labels];
    const listing = await askCondor('condor_status', ['-json', '-attributes', [...SLOT_ATTRIBUTES, ...names].join()]);
    return { nodes: readSlots(listing, names) };
  });
}

const withReason = (headline: Job['headline'], analysis: Analysis | undefined) =>
  analysis?.summary ? { text: `${headline.text} ${analysis.summary}`, tone: headline.tone } : headline;

class Condor extends BatchLauncher<Cluster> {
  readonly #labels: Set<string>;
  readonly #launches: Launches;
  readonly #follower: Follower;
  readonly #analyses: Analyses;

  constructor(context: LauncherContext, scores: Scores, labels = new Set<string>()) {
    super('condor', context, makeReading(labels), scores);
    this.#labels = labels;
    this.#launches = new Launches(context);
    this.#follower = new Follower(context);
    this.#analyses = new Analyses(context.ledger);
  }

  override start(address: Address): void {
    this.#launches.address = address;
    for (const launch of this.#launches.list()) this.#follower.follow(launch);
    super.start(address);
  }

  override close(): void {
    super.close();
    this.#follower.close();
  }

  listHosts() {
    return { condor: this.lastKnown() };
  }

  expectRequirements(require: string[], rank: string | null = null): boolean {
    const read = labelsReadBy({ require, rank });
    const unknown = read.filter((name) => !this.#labels.has(name));
    if (this.#labels.size > 4 * LIMITS.labels) this.#labels.clear();
    for (const name of read) this.#labels.add(name);
    if (unknown.length > 0) this.reading.expire();
    return unknown.length > 0;
  }

  async submit(job: Asked, created?: NewJob): Promise<Plan> {
    const { ledger } = this.context;
    const { nodes } = this.withOurs(
      await this.reading.demand(this.expectRequirements(job.spec.require, job.spec.rank)),
    );
    const plan = planForCondor(job, nodes, job.sentBytes, Date.now());
    if (plan.match.outcome === 'never') throw hopeless('condor', plan);
    const { match, allocation, request } = plan;
    const condor: CondorProgress = { ...UNHEARD, launch: newStarterId(), request };
    if (!created) return { match: { ...match, batch: batchRunOf(condor) }, allocation };

    const spec = ledger.commands.restore(job.id, job.spec);
    const launch = await this.#launches.prepare(
      orderFor(job.id, spec, created.origin, { starter: condor.launch, ...allocation }),
      request,
    );
    try {
      await ledger.edit(
        job.id,
        (draft) => {
          beginAttempt(draft, 'condor', job, plan, launch.id);
          if (draft.record.submission) draft.record.submission.condor = condor;
        },
        { orCreate: created },
      );
      const jobId = await launch.submit();
      return { match: { ...match, chosen: null, batch: batchRunOf({ ...condor, jobId }) }, allocation };
    } catch (error) {
      // A schedd that was slow to answer may have taken the job all the same. The follower then removes it.
      await failJob(ledger, job.id, messageOf(error));
      if (!launch.readLog()) launch.remove();
      throw error;
    } finally {
      this.#follower.follow(launch);
    }
  }

  /** Our ranking, with HTCondor's side of it. */
  async describe(snapshot: Snapshot): Promise<Partial<Job>> {
    const { job, head, pool } = snapshot;
    const ranking = await readMatch(this.context.database, head.key);
    if (!ranking || !pool?.condor) return {};
    const analysis = this.#analyses.of(snapshot);
    const slot = job.host || pool.condor.slot;
    const placed: Match = slot ? placedOn('condor', ranking, slot) : { ...ranking, outcome: 'waiting' };
    const match = { ...placed, batch: { ...batchRunOf(pool.condor), analysis: analysis?.whole } };
    const { problem } = this.#follower;
    if (job.state !== 'queued') return { match };
    if (!problem) return { match, headline: withReason(job.headline, analysis) };
    return { match, connected: false, headline: { text: `HTCondor is out of touch. ${problem}`, tone: 'warning' } };
  }

  withReasons(jobs: JobSummary[]): JobSummary[] {
    return jobs.map((job) => {
      const snapshot = this.context.ledger.queued.get(job.id);
      return snapshot?.pool?.condor ? { ...job, headline: withReason(job.headline, this.#analyses.of(snapshot)) } : job;
    });
  }

  /** The light starter measures the slot, and the scores are fetched. */
  async runBenchmarks(asked: BenchmarkRequest, means: BenchmarkMeans) {
    const { nodes } = this.withOurs(await this.reading.demand());
    mkdirSync(this.scores.directory, { recursive: true, mode: 0o700 });
    return benchmarkHosts(asked, means, {
      ...{ name: 'condor', nodes, from: this.scores.directory },
      fieldsFor: (slot, plan) => ({
        command: ['sh', '-c', RUN_STARTER, 'sh', 'measure-node', slot, JSON.stringify(plan)],
        fetch: [slot],
      }),
    });
  }

  /** One that has been cancelled, or is to be submitted again with more memory. */
  protected notice({ pool }: Snapshot): void {
    if (pool?.isCancelled || !pool?.placement) this.#follower.withdraw(pool?.condor?.launch);
  }
}

export const kind: LauncherKind = {
  tracker,
  load: async (context) =>
    new Condor(context, await Scores.load(context.database, join(context.site.home, 'condor', 'scores'), 'condor ')),
};
