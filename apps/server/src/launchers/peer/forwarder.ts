// Sends each job that may leave to its domain, once. The choice is committed before the peer hears of it.

import { randomBytes } from 'node:crypto';
import { type Candidate, chooseDomain, type Errand } from '@scansion/pool/domains';
import { fieldsOfSpec, taskCountOf } from '@scansion/pool/match';
import { ANYWHERE, type DomainChoice, HOME_DOMAIN, launcherOf, messageOf, Refusal } from '@scansion/protocol';
import { sendFile } from '@scansion/transfer';
import { trackerOf } from '../../jobs/launcher-hooks.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { log } from '../../log.ts';
import type { StoredSubmission } from '../../store/records.ts';
import type { LauncherContext, NewJob } from '../launcher.ts';
import { errandOf, failJob } from '../orders.ts';
import type { Forwarded } from './messages.ts';
import type { PeerLink } from './peer-link.ts';
import type { Peers } from './peers.ts';
import type { PeerProgress } from './progress.ts';

const RETRY_MS = 3000;
/** A smaller upload times the round trip, and not the link. */
const TIMED_BYTES = 2 ** 20;

export class Forwarder {
  readonly #context: LauncherContext;
  readonly #peers: Peers;
  readonly #busy = new Set<string>();
  /** The jobs that a peer has said that it has, since the server's start. */
  readonly #taken = new Set<string>();
  /** By job, the domain that it is on its way to, and its cores. */
  readonly #underWay = new Map<string, { domain: string; cores: number }>();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(context: LauncherContext, peers: Peers) {
    this.#context = context;
    this.#peers = peers;
    context.ledger.on('changed', ({ id, ended }) => ended && this.#taken.delete(id));
  }

  /** A chooser for one moment, since summarising the home's hosts is most of the work. */
  chooser(): (job: Errand, progress: Pick<PeerProgress, 'to' | 'refusals'>) => DomainChoice {
    let home: Candidate['offer'] = null;
    return (job, { to, refusals }) => {
      const candidate = (name: string, rest: Pick<Candidate, 'offer' | 'link'>): Candidate => {
        const sentCores = [...this.#underWay.values()].reduce(
          (sum, { domain, cores }) => sum + (domain === name ? cores : 0),
          0,
        );
        const refusal = Object.hasOwn(refusals, name) && `It refused the job: ${refusals[name]}`;
        return { name, ...rest, sentCores, reason: refusal ? { text: refusal, never: true } : undefined };
      };
      const links = this.#peers.all.filter(({ peer }) => to === ANYWHERE || peer.name === to);
      const candidates = links.map((link) => candidate(link.peer.name, { offer: link.offer, link }));
      if (to === ANYWHERE) {
        home ??= this.#context.launchers.ownOffer();
        candidates.unshift(candidate(HOME_DOMAIN, { offer: home, link: null }));
      }
      return chooseDomain(job, candidates, Math.random(), Date.now());
    };
  }

  /** Looks at every job that no peer has taken yet. */
  advanceSoon(delayMs = 0): void {
    if (this.#timer || this.#isClosed) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      const choose = this.chooser();
      // Those that ask alike get the same answer, so a long queue costs one choice for each kind of job.
      const stuck = new Set<string>();
      for (const snapshot of this.#context.ledger.queued.values()) {
        const { job, pool } = snapshot;
        if (
          !pool?.peer ||
          trackerOf(pool)?.name !== 'peer' ||
          pool.peer.report ||
          this.#busy.has(job.id) ||
          this.#taken.has(job.id)
        )
          continue;
        const kind = JSON.stringify([pool.peer, pool.allocation, pool.spec.require, taskCountOf(pool.spec)]);
        const choice = pool.peer.name || stuck.has(kind) ? undefined : choose(errandOf(job.id, pool), pool.peer);
        if (pool.peer.name || choice?.chosen) void this.advance(snapshot, choice);
        else stuck.add(kind);
      }
    }, delayMs);
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  /** `choice` is for a job that has no domain yet. It never rejects. */
  async advance({ job: { id }, head, pool }: Snapshot, choice?: DomainChoice): Promise<void> {
    const domain = choice?.chosen ?? pool?.peer?.name;
    if (!pool || !domain || this.#busy.has(id)) return;
    this.#busy.add(id);
    this.#underWay.set(id, { domain, cores: taskCountOf(pool.spec) * pool.allocation.cores });
    try {
      if (choice && !(await this.#commit(id, choice))) return;
      if (choice?.chosen === HOME_DOMAIN) await this.#keepHome(id, { origin: pool, ...head }, choice);
      else await this.#send(id, pool, this.#peers.get(domain));
    } catch (error) {
      if (!this.#isClosed) log.warn({ job: id, cause: messageOf(error) }, 'Could not send a job to its domain');
      setTimeout(() => this.advanceSoon(), RETRY_MS).unref();
    } finally {
      this.#busy.delete(id);
      this.#underWay.delete(id);
    }
  }

  /** Says whether the job still waits. */
  #commit(id: string, choice: DomainChoice): Promise<boolean> {
    return this.#context.ledger.edit(id, (draft) => {
      const { peer, isCancelled } = draft.record.submission ?? {};
      if (!peer || peer.name || isCancelled) return false;
      draft.changeSubmission((submission) => {
        submission.domains = choice;
        submission.peer = { ...peer, name: choice.chosen === HOME_DOMAIN ? null : choice.chosen };
      });
      return true;
    });
  }

  /** The pool takes a job from the ledger once no other launcher has a record of it. */
  async #keepHome(id: string, created: NewJob, choice: DomainChoice): Promise<void> {
    const { launchers, ledger } = this.#context;
    const on = choice.domains.find(({ name }) => name === HOME_DOMAIN)?.launcher ?? 'pool';
    try {
      await launchers.named(launcherOf(on)).submit({ ...errandOf(id, created.origin), on }, created);
    } catch (error) {
      return this.#noteRefusal(id, HOME_DOMAIN, messageOf(error));
    }
    await ledger.edit(id, (draft) => draft.changeSubmission((submission) => delete submission.peer));
  }

  async #send(id: string, pool: StoredSubmission, link: PeerLink | undefined): Promise<void> {
    const { ledger } = this.#context;
    if (!link?.offer) return;
    const { name } = link.peer;
    try {
      // An earlier try may have arrived, and then its files need not travel again.
      const isThere = await link
        .ask('follow', id)
        .then(Boolean, (error) => (error.code === 'not-found' ? false : Promise.reject(error)));
      if (!isThere) {
        const message: Forwarded = {
          key: id,
          job: fieldsOfSpec(ledger.commands.restore(id, pool.spec)),
          allocation: pool.allocation,
          upload: pool.spec.send && (await this.#upload(id, pool, link)),
        };
        if (ledger.queued.has(id)) link.take((await link.ask<{ offer: unknown }>('submit', message)).offer);
      }
      this.#taken.add(id);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === 'unavailable' || error.code === 'timeout') throw error;
      await this.#noteRefusal(id, name, error.code === 'too-many' ? undefined : error.message);
    }
  }

  async #upload(id: string, pool: StoredSubmission, link: PeerLink): Promise<string> {
    const { transfers, ledger } = this.#context;
    const [upload, startMs, bytes] = [randomBytes(16).toString('hex'), performance.now(), pool.files?.sentBytes ?? 0];
    await sendFile(transfers.archives.pathsOf(id).sent, {
      locate: () => link.peer,
      steps: ['uploads', upload],
      persists: () => link.offer !== null && ledger.queued.has(id),
      onProgress: transfers.progressOf(id, 'sent'),
    });
    if (bytes >= TIMED_BYTES) link.bytesPerSecond = (1000 * bytes) / (performance.now() - startMs);
    return upload;
  }

  /** The domain does not have the job, which may go elsewhere. With no `cause`, it only has no room now. */
  async #noteRefusal(id: string, domain: string, cause: string | undefined): Promise<void> {
    const { ledger } = this.#context;
    if (cause && ledger.queued.get(id)?.pool?.peer?.to === domain)
      return failJob(ledger, id, `${domain} refused it. ${cause}`);
    await ledger.edit(id, (draft) =>
      draft.changeSubmission((submission) => {
        const { peer } = submission;
        if (!peer || peer.report) return;
        submission.domains = undefined;
        submission.peer = { ...peer, name: null, refusals: { ...peer.refusals, ...(cause && { [domain]: cause }) } };
      }),
    );
    setTimeout(() => this.advanceSoon(), cause ? 0 : RETRY_MS).unref();
  }
}
