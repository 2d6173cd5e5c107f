// Sends a job to Slurm. The attempt is committed before sbatch runs, so a crash between the two loses nothing.
import type { Waiting } from '@scansion/pool/match';
import { fixFor, planForSlurm, type Reserved, type SlurmPlan } from '@scansion/pool/slurm';
import {
  formatSeconds,
  type LaunchOrder,
  messageOf,
  Refusal,
  type SlurmCluster,
  type SlurmPartition,
} from '@scansion/protocol';
import type { Draft } from '../../jobs/draft.ts';
import type { Ledger } from '../../jobs/ledger.ts';
import type { NewJob } from '../launcher.ts';
import { entryOf, newStarterId, orderFor } from '../orders.ts';
import { SlurmRefusal } from './client.ts';
import { readReserved } from './nodes.ts';
import type { Sbatch } from './sbatch.ts';

function begin(
  draft: Draft,
  job: Waiting,
  { match, allocation, unfit, mostMemoryBytes }: SlurmPlan,
  starter: string,
): void {
  const { submission } = draft.record;
  if (!submission) return;
  const { slurm, ...ranking } = match;
  const { cores, memoryBytes } = allocation;
  submission.allocation = allocation;
  submission.slurm = { ...slurm, unfit, exitCode: null, lastWords: '', isSettled: false };
  submission.placement = { host: '', agent: 'slurm', starter, cores, memoryBytes, mostMemoryBytes };
  submission.starters.push(starter);
  const enforced = { cores: false, memory: false };
  submission.attempts.push({ host: '', allocation, enforced, at: match.at, fromSeconds: null, diedOfMemory: false });
  const unplaced = { ...ranking, chosen: null };
  draft.addMatch(entryOf({ ...job, allocation }, unplaced), unplaced);
}

/** Most clusters take such a job and never start it. A QOS may lift the limit. */
function demandTime({ spec }: Waiting, partition: SlurmPartition | undefined, { partitions }: SlurmCluster): void {
  const { timeSeconds = 0, qos } = spec.slurm ?? {};
  if (!partition?.maxSeconds || timeSeconds <= partition.maxSeconds || qos !== undefined) return;
  const cause = `The job asks for ${formatSeconds(timeSeconds)}, over the time limit of the partition ${partition.name}`;
  throw new Refusal(
    'bad-input',
    `${cause}, so Slurm would hold it for ever (PartitionTimeLimit). ${fixFor('time-limit', partitions)}`,
  );
}

export class Sender {
  /** The starters whose sbatch has not answered yet. */
  readonly underWay = new Set<string>();
  readonly #ledger: Ledger;
  readonly #sbatch: Sbatch;
  readonly #follow: (order: LaunchOrder) => void;

  constructor(ledger: Ledger, sbatch: Sbatch, follow: (order: LaunchOrder) => void) {
    this.#ledger = ledger;
    this.#sbatch = sbatch;
    this.#follow = follow;
  }

  /** Refuses a job that could never start, in Slurm's words if it has any: Slurm itself would let some wait for ever. */
  async plan(job: Waiting, cluster: SlurmCluster, asksSlurm: boolean): Promise<SlurmPlan> {
    const { partition, account, qos, constraint, reservation, gres } = job.spec.slurm ?? {};
    const reserved = reservation === undefined ? undefined : await readReserved(reservation);
    const plan = await this.#choose(job, cluster, reserved);
    const { outcome, summary, slurm, hosts } = plan.match;
    demandTime(
      job,
      cluster.partitions.find(({ name }) => name === slurm.partition),
      cluster,
    );
    const hasNames = [partition, account, qos, constraint, reservation, gres].some(Boolean);
    if (outcome === 'never' || ((asksSlurm || hasNames) && (hosts[0]?.eligible ?? true))) {
      await this.#sbatch.test(slurm.flags, cluster.partitions).catch((error: Refusal) => {
        const isBadName = error instanceof SlurmRefusal && error.failure.isBadName;
        // Slurm's test also fails for a job that would only have to wait, as in a partition that is down.
        if (outcome !== 'never' && !asksSlurm && !isBadName) return;
        const isOfSize =
          outcome === 'never' && hosts.some(({ failures }) => failures.some(({ filter }) => filter === 'size'));
        throw isOfSize ? new Refusal(error.code, `${summary} ${error.message}`) : error;
      });
    }
    if (outcome !== 'never') return plan;
    const fix = plan.lacksScore
      ? 'Run it with: scansion benchmark run --on slurm'
      : 'Ask for less; "scansion hosts" lists the nodes.';
    throw new Refusal('bad-input', `${summary} ${fix}`);
  }

  /** A site may hold a job to other nodes than the ones that rank best, by rules that it does not show. */
  async #choose(job: Waiting, cluster: SlurmCluster, reserved: Reserved | undefined): Promise<SlurmPlan> {
    const plan = planForSlurm(job, cluster, Date.now(), { reserved });
    const { preferred, flags } = plan.match.slurm;
    if (!preferred) return plan;
    return this.#sbatch.test(flags, cluster.partitions).then(
      () => plan,
      () => planForSlurm(job, cluster, Date.now(), { reserved, prefers: false }),
    );
  }

  /** `created` is for a job that the store does not have yet. If Slurm refuses, the job has failed. */
  async send(
    job: Waiting,
    from: string | null,
    plan: SlurmPlan,
    cluster: SlurmCluster,
    created?: NewJob,
  ): Promise<string> {
    const starter = newStarterId();
    const spec = this.#ledger.commands.restore(job.id, job.spec);
    const order = orderFor(job.id, spec, from, { starter, ...plan.allocation });
    this.underWay.add(starter);
    try {
      await this.#sbatch.save(order);
      this.#follow(order);
      await this.#ledger.edit(job.id, (draft) => begin(draft, job, plan, starter), { orCreate: created });
      return await this.hand(order, plan.match.slurm.flags, cluster);
    } finally {
      this.underWay.delete(starter);
    }
  }

  async hand(order: LaunchOrder, flags: string[], { partitions }: SlurmCluster): Promise<string> {
    const jobId = await this.#sbatch.send(order, flags, partitions).catch(async (error) => {
      // A controller that was slow to answer may have taken the job all the same. Now it can never run.
      this.#sbatch.files(order.starter).claim('nobody');
      await this.fail(order.job, messageOf(error));
      throw error;
    });
    await this.#ledger.edit(order.job, (draft) => {
      const { submission } = draft.record;
      if (submission?.slurm && submission.placement?.starter === order.starter)
        submission.slurm = { ...submission.slurm, jobId };
      draft.touch();
    });
    return jobId;
  }

  fail(id: string, message: string): Promise<void> {
    return this.#ledger.edit(id, (draft) => {
      if (draft.record.submission) draft.record.submission.failure = { exitCode: 126, message };
      draft.touch();
    });
  }
}
