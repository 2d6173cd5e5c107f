// The jobs that other domains send here. They run only on the hosts that the token offers, and never leave again.
import { createHash } from 'node:crypto';
import { chooseDomain, conditionsOfOffer, matchForPeer, offeredHostsIn, restrictSpec } from '@scansion/pool/domains';
import { taskCountOf } from '@scansion/pool/match';
import { allocate } from '@scansion/pool/needs';
import {
  type Allocation,
  type DomainOffer,
  formatCount,
  isCluster,
  type Job,
  type JobSpec,
  type JobSummary,
  type Match,
  type OfferTerms,
  Refusal,
  type Submitted,
} from '@scansion/protocol';
import type { Holder } from '../../access/tokens.ts';
import type { Ledger } from '../../jobs/ledger.ts';
import type { Launchers } from '../launchers.ts';
import type { Queue } from '../queue.ts';

/** So that one peer cannot fill the queue. */
const MOST_ACTIVE = 2000;
const NOTHING: OfferTerms = { require: ['false'], cores: null };

interface Visit {
  spec: JobSpec;
  allocation?: Allocation;
  sent?: { upload?: string | undefined; bytes: number } | undefined;
  dryRun: boolean;
  /** Its id at its home, if a server sent it. */
  homeKey?: string;
}

const termsOf = ({ offer = NOTHING }: Holder) => offer;

/** The same key gives the same job, so it cannot run twice. */
export const guestIdOf = ({ name }: Holder, key: string) =>
  createHash('sha256')
    .update(JSON.stringify([name, key]))
    .digest('hex')
    .slice(0, 16);

export class Guests {
  readonly #ledger: Ledger;
  readonly #launchers: Launchers;
  readonly #queue: Queue;
  /** By token. Its submissions take turns, so that each counts those before it. */
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(ledger: Ledger, launchers: Launchers, queue: Queue) {
    this.#ledger = ledger;
    this.#launchers = launchers;
    this.#queue = queue;
  }

  activeOf({ name }: Holder) {
    return [...this.#ledger.running.values(), ...this.#ledger.queued.values()].filter(
      ({ head }) => head.owner === name,
    );
  }

  offerTo(holder: Holder): DomainOffer {
    const terms = termsOf(holder);
    const conditions = conditionsOfOffer(terms);
    for (const launcher of this.#launchers.all) launcher.expectRequirements?.(terms.require);
    const taken = this.activeOf(holder).reduce(
      (sum, { pool }) => sum + (pool ? taskCountOf(pool.spec) * pool.allocation.cores : 0),
      0,
    );
    // Until the running jobs are restored, what they take is not known.
    const freeCores = this.#ledger.isRestoring ? 0 : Math.max(0, (terms.cores ?? 0) - taken);
    return this.#launchers.ownOffer(conditions, terms.cores === null ? null : { cores: terms.cores, freeCores });
  }

  inTurn<Result>({ name }: Holder, work: () => Promise<Result>): Promise<Result> {
    const turn = (this.#turns.get(name) ?? Promise.resolve()).then(work, work);
    this.#turns.set(name, turn);
    return turn;
  }

  /** Call it `inTurn`. A job that only has no room now is refused as `too-many`. */
  async submit(holder: Holder, { spec: asked, homeKey, sent, dryRun, ...visit }: Visit): Promise<Submitted> {
    const terms = termsOf(holder);
    const tasks = taskCountOf(asked);
    const [firm, estimate] = [allocate(asked, null).allocation, visit.allocation];
    const cores =
      asked.cores ?? Math.max(1, Math.min(estimate?.cores ?? 1, Math.floor((terms.cores ?? Infinity) / tasks)));
    const isLearned = asked.memoryBytes === null && estimate?.memoryFrom === 'model';
    const allocation: Allocation = {
      ...firm,
      ...(asked.cores === null && { cores, coresFrom: cores > 1 ? 'model' : 'default' }),
      ...(isLearned && { memoryBytes: estimate.memoryBytes, memoryFrom: 'model' }),
    };
    // Its home steers it. Under a limit on cores, it is held to those that it counts for.
    const own = { benchmark: null, auto: asked.auto && !homeKey, cores: terms.cores === null ? asked.cores : cores };
    const spec = { ...restrictSpec(asked, terms), ...own };
    for (const launcher of this.#launchers.all) launcher.expectRequirements?.(spec.require);
    await this.#launchers.freshHosts();
    const here = { name: 'this domain', offer: this.offerTo(holder), sentCores: 0, link: null };
    const [row] = chooseDomain(
      { id: '', spec, allocation, predicted: null, sentBytes: 0 },
      [here],
      0,
      Date.now(),
    ).domains;
    if (!row?.launcher || row.reason)
      throw new Refusal(row?.never ? 'bad-input' : 'too-many', `This domain cannot take the job. ${row?.reason}`);
    if (this.activeOf(holder).length >= MOST_ACTIVE) {
      throw new Refusal('too-many', `A peer may have ${formatCount(MOST_ACTIVE, 'job')} here. Submit this one later.`);
    }
    const id = homeKey && guestIdOf(holder, homeKey);
    const entry = { spec, allocation, on: row.launcher, sent, dryRun, owner: holder.name, id, homeKey };
    const submitted = await this.#queue.enqueue({ ...entry, isGuest: true }).catch((error) => {
      // Its reasons may name hosts that are not on offer.
      const isOfHosts = error instanceof Refusal && error.code === 'bad-input' && isCluster(entry.on);
      throw isOfHosts
        ? new Refusal('bad-input', 'No host on offer in this domain can run the job. Ask for less.')
        : error;
    });
    return { ...submitted, match: this.matchFor(holder, submitted.match) };
  }

  matchFor(holder: Holder, match: Match): Match {
    const offered = offeredHostsIn(this.#launchers.hosts, conditionsOfOffer(termsOf(holder)), Date.now());
    return matchForPeer(match, new Set([...offered.values()].flat().map(({ name }) => name)));
  }

  /** One of its own jobs, with nothing of what else the domain has or runs. */
  jobFor(holder: Holder, job: Job): Job {
    const match = job.match && this.matchFor(holder, job.match);
    const waitsInPool = job.state === 'queued' && match && !match.batch && !match.chosen;
    return {
      ...job,
      match,
      reruns: [],
      headline: waitsInPool ? { text: match.summary, tone: job.headline.tone } : job.headline,
    };
  }

  summaryFor(job: JobSummary): JobSummary {
    return job.state === 'queued' ? { ...job, headline: { text: 'It waits for a host.', tone: 'info' } } : job;
  }
}
