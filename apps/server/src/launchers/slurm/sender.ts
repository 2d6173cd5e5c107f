// Sends a job to Slurm, or several as an array.

import { isDeepStrictEqual } from 'node:util';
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
import { beginAttempt, hopeless } from '../batch/attempts.ts';
import type { NewJob } from '../launcher.ts';
import { failJob, newStarterId, orderFor } from '../orders.ts';
import { SlurmRefusal } from './client.ts';
import { readReserved } from './nodes.ts';
import { arrayFlag, type Sbatch } from './sbatch.ts';

interface Sent {
  job: Waiting;
  created: NewJob;
}

function begin(draft: Draft, job: Waiting, plan: SlurmPlan, starter: string): void {
  beginAttempt(draft, 'slurm', job, plan, starter);
  const { submission } = draft.record;
  if (submission)
    submission.slurm = { ...plan.match.slurm, unfit: plan.unfit, exitCode: null, lastWords: '', isSettled: false };
}

/** One job that asks for as much as any of these. Undefined unless they differ only in what earlier runs have taught. */
function largestOf([first, ...others]: Waiting[]): Waiting | undefined {
  const askedOf = ({ spec: { command: _, env: __, labels: ___, ...asked } }: Waiting) => asked;
  if (!first || !others.every((job) => isDeepStrictEqual(askedOf(job), askedOf(first)))) return undefined;
  const all = [first, ...others];
  const most = (measure: (job: Waiting) => number) => all.reduce((a, b) => (measure(b) > measure(a) ? b : a));
  const { cores, coresFrom } = most(({ allocation }) => allocation.cores).allocation;
  // What is known of some says nothing of the others, which get the cluster's defaults.
  const { allocation } = most(({ allocation }) =>
    allocation.memoryFrom === 'default' ? Infinity : allocation.memoryBytes,
  );
  const { predicted } = most(
    ({ predicted }) => (predicted?.level === 'same-command' && predicted.seconds?.high) || Infinity,
  );
  return { ...first, allocation: { ...allocation, cores, coresFrom }, predicted };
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
          outcome === 'never' &&
          (job.spec.nodes || hosts.some(({ failures }) => failures.some(({ filter }) => filter === 'size')));
        throw isOfSize ? new Refusal(error.code, `${summary} ${error.message}`) : error;
      });
    }
    if (outcome !== 'never') return plan;
    throw hopeless('slurm', plan);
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

  /** Answers with Slurm's id. If Slurm refuses, the job has failed. */
  async send(one: Sent, plan: SlurmPlan, cluster: SlurmCluster): Promise<string> {
    return this.#sendAll([{ ...one, starter: newStarterId() }], plan, cluster);
  }

  /** Says whether they could go as an array. A site may allow none, or only short ones. */
  async sendArray(all: Sent[], cluster: SlurmCluster): Promise<boolean> {
    const largest = largestOf(all.map(({ job }) => job));
    if (!largest || all.length < 2) return false;
    const plan = await this.plan(largest, cluster, false);
    const flags = [...plan.match.slurm.flags, arrayFlag(all.length)];
    if (await this.#sbatch.test(flags, cluster.partitions).then(() => false, Boolean)) return false;
    const stem = newStarterId();
    await this.#sendAll(
      all.map((one, index) => ({ ...one, starter: `${stem}-${index}` })),
      plan,
      cluster,
    );
    return true;
  }

  async #sendAll(all: (Sent & { starter: string })[], plan: SlurmPlan, cluster: SlurmCluster): Promise<string> {
    const ledger = this.#ledger;
    const orders = all.map(({ job: { id, spec }, created, starter }) =>
      orderFor(id, ledger.commands.restore(id, spec), created.origin, { starter, ...plan.allocation }),
    );
    for (const { starter } of all) this.underWay.add(starter);
    try {
      for (const order of orders) {
        await this.#sbatch.save(order);
        this.#follow(order);
      }
      await Promise.all(
        all.map(({ job, created, starter }) =>
          ledger.edit(job.id, (draft) => begin(draft, job, plan, starter), { orCreate: created }),
        ),
      );
      return await this.hand(orders, plan.match.slurm.flags, cluster);
    } finally {
      for (const { starter } of all) this.underWay.delete(starter);
    }
  }

  /** Several orders are an array. */
  async hand(orders: LaunchOrder[], flags: string[], { partitions }: SlurmCluster): Promise<string> {
    const count = orders.length > 1 ? orders.length : undefined;
    const id = await this.#sbatch.send(orders[0] as LaunchOrder, flags, partitions, count).catch(async (error) => {
      // A controller that was slow to answer may have taken the job all the same. Now it can never run.
      for (const { starter } of orders) this.#sbatch.files(starter).claim('nobody');
      await Promise.all(orders.map(({ job }) => failJob(this.#ledger, job, messageOf(error))));
      throw error;
    });
    const note = ({ job, starter }: LaunchOrder, index: number) =>
      this.#ledger.edit(job, (draft) =>
        draft.changeSubmission((submission) => {
          if (submission.slurm && submission.placement?.starter === starter)
            submission.slurm = { ...submission.slurm, jobId: count ? `${id}_${index}` : id };
        }),
      );
    await Promise.all(orders.map(note));
    return id;
  }
}
