// Other domains as places to run: the peers that this server has added, and the jobs that may leave for them.
import {
  ANYWHERE,
  type DomainChoice,
  HOME_DOMAIN,
  type Job,
  type JobSummary,
  launcherOf,
  type Match,
  OWN_LAUNCHERS,
  type Peer,
  Refusal,
} from '@scansion/protocol';
import { trackerOf } from '../../jobs/launcher-hooks.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { readMatch } from '../../store/read-matches.ts';
import type { Address, Asked, Launcher, LauncherContext, LauncherKind, NewJob, Plan } from '../launcher.ts';
import { errandOf, waitingEntryOf } from '../orders.ts';
import { Forwarder } from './forwarder.ts';
import { Listener } from './listener.ts';
import type { PeerLink } from './peer-link.ts';
import { Peers } from './peers.ts';
import { tracker } from './progress.ts';

/** How often the jobs that wait are matched again, for changes among the home's own hosts. */
const REMATCH_MS = 2000;
/** In a long list, the rest get no reason of their own. */
const EXPLAINED = 10;

/** Before any domain has made its own. */
function matchOf(domains: DomainChoice): Match {
  const isHopeless = domains.domains.every(({ never }) => never);
  const outcome = domains.chosen ? 'placed' : isHopeless ? 'never' : 'waiting';
  return { chosen: null, outcome, summary: domains.summary, hosts: [], funnel: [], at: domains.at, domains };
}

export class PeerLauncher implements Launcher {
  readonly peers: Peers;
  readonly #context: LauncherContext;
  readonly #listener: Listener;
  readonly #forwarder: Forwarder;
  #timer: NodeJS.Timeout | undefined;

  constructor(context: LauncherContext) {
    this.#context = context;
    this.#listener = new Listener(context);
    this.peers = new Peers(context.site.home, (link, news) => this.#listener.hear(link, news));
    this.#forwarder = new Forwarder(context, this.peers);
  }

  start(_address: Address): void {
    const { ledger, announce } = this.#context;
    this.peers.on('changed', () => {
      announce();
      this.#forwarder.advanceSoon();
    });
    this.peers.on('lost', (link) => this.#listener.forget(link)).on('connected', (link) => this.#follow(link));
    ledger.on('restored', () => {
      for (const link of this.peers.all) if (link.offer) this.#follow(link);
    });
    this.#timer = setInterval(() => this.#forwarder.advanceSoon(), REMATCH_MS).unref();
    this.peers.start();
  }

  close(): void {
    clearInterval(this.#timer);
    this.#forwarder.close();
    this.peers.close();
  }

  listHosts(): { peers: Peer[] } {
    const peers = this.peers.all.map(({ peer: { name, url }, offer, problem, heardAt }) => ({
      ...{ name, serverUrl: url, connected: offer !== null, problem, offer, heardAt },
      jobs: this.#jobsAt(name).map(({ job }) => ({ id: job.id, name: job.name })),
    }));
    return { peers };
  }

  remove(name: string): void {
    const link = this.peers.get(name.toLowerCase());
    if (!link)
      throw new Refusal('not-found', `There is no peer "${name.slice(0, 200)}". "scansion peer list" lists them.`);
    const ids = this.#jobsAt(link.peer.name).map(({ job }) => job.id);
    if (ids.length > 0)
      throw new Refusal(
        'conflict',
        `${name} has jobs of ours (${ids.slice(0, 10).join(', ')}). Wait for them, or cancel them first.`,
      );
    this.peers.remove(link);
  }

  async submit(job: Asked, created?: NewJob): Promise<Plan> {
    const { launchers, ledger } = this.#context;
    const { on: to, allocation } = job;
    if (to !== ANYWHERE && !this.peers.get(to)) {
      const choices = [...OWN_LAUNCHERS, ANYWHERE, ...this.peers.all.map(({ peer }) => peer.name)];
      throw new Refusal('bad-input', `There is no launcher or peer "${to}". Choose from: ${choices.join(', ')}.`);
    }
    if (to === ANYWHERE) {
      for (const launcher of OWN_LAUNCHERS.map((name) => launchers.named(name)))
        launcher.expectRequirements?.(job.spec.require);
      await Promise.all(OWN_LAUNCHERS.map((name) => launchers.named(name).refreshHosts?.()));
    }
    const peer = { to, name: null, report: null, refusals: {}, isGivenUp: false };
    const choice = this.#forwarder.chooser()(job, peer);
    const match = matchOf(choice);
    if (match.outcome === 'never' && to !== ANYWHERE)
      throw new Refusal('bad-input', `${choice.summary} "scansion peer list" shows its offer.`);
    const on = choice.chosen === HOME_DOMAIN && choice.domains.find(({ name }) => name === HOME_DOMAIN)?.launcher;
    if (on) {
      const plan = await launchers
        .named(launcherOf(on))
        .submit({ ...job, on }, created && { ...created, origin: { ...created.origin, domains: choice } });
      return { ...plan, match: { ...plan.match, domains: choice } };
    }
    if (!created) return { match, allocation };
    const orCreate = { ...created, origin: { ...created.origin, peer } };
    const snapshot = await ledger.edit(job.id, (draft) => draft.snapshot, { orCreate });
    // Others may have taken the room meanwhile.
    const latest = this.#forwarder.chooser()(job, peer);
    if (latest.chosen) void this.#forwarder.advance(snapshot, latest);
    return { match: matchOf(latest), allocation };
  }

  /** A peer that is out of touch is told when it next speaks of the job. */
  cancel({ job: { id }, pool }: Snapshot): void {
    const giveUp = () =>
      this.#context.ledger.edit(id, (draft) =>
        draft.changeSubmission((submission) => {
          submission.peer &&= { ...submission.peer, isGivenUp: true };
        }),
      );
    const link = this.peers.get(pool?.peer?.name);
    link
      ?.ask('follow', id, 5000)
      .catch((error) => (error.code === 'not-found' ? undefined : giveUp()))
      .catch(() => {});
  }

  async describe({ job, head, pool }: Snapshot): Promise<Partial<Job>> {
    if (!pool?.peer) return {};
    const { name } = pool.peer;
    if (name === null && job.state === 'queued') {
      const match = matchOf({ ...this.#forwarder.chooser()(errandOf(job.id, pool), pool.peer), chosen: null });
      return { match, headline: { text: match.summary, tone: match.outcome === 'never' ? 'warning' : 'info' } };
    }
    const match = (await readMatch(this.#context.database, head.key)) ?? (pool.domains ? matchOf(pool.domains) : null);
    const headline = this.#outOfTouchHeadline(job.id);
    return headline ? { match, connected: false, headline } : { match };
  }

  withReasons(jobs: JobSummary[]): JobSummary[] {
    const choose = this.#forwarder.chooser();
    let left = EXPLAINED;
    return jobs.map((job) => {
      const headline = this.#outOfTouchHeadline(job.id);
      if (headline) return { ...job, headline };
      const pool = this.#context.ledger.queued.get(job.id)?.pool;
      if (pool?.peer?.name !== null || left-- <= 0) return job;
      return { ...job, headline: { text: choose(errandOf(job.id, pool), pool.peer).summary, tone: 'info' } };
    });
  }

  listWaiting(most: number) {
    const all = [...this.#context.ledger.queued.values()].filter(
      ({ job, pool }) => trackerOf(pool)?.name === 'peer' && !job.host,
    );
    return { count: all.length, first: all.slice(0, most).flatMap(({ job }) => waitingEntryOf(job)) };
  }

  #outOfTouchHeadline(id: string): Job['headline'] | undefined {
    const name = this.#context.ledger.active(id)?.pool?.peer?.name;
    const link = this.peers.get(name);
    if (!name || link?.offer) return undefined;
    const text = `${name} is out of touch. ${link?.problem ?? ''} The job goes nowhere else, so that it never runs twice, and its record follows.`;
    return { text: text.replace('  ', ' '), tone: 'warning' };
  }

  #jobsAt(name: string): Snapshot[] {
    const { queued, running } = this.#context.ledger;
    return [...running.values(), ...queued.values()].filter(
      ({ pool }) => pool?.peer && (pool.peer.name ?? pool.peer.to) === name,
    );
  }

  /** A peer that has lost a job would otherwise never speak of it. */
  async #follow(link: PeerLink): Promise<void> {
    const failure = { exitCode: null, message: `${link.peer.name} no longer has the job, so its end is not known.` };
    for (const { job, pool } of this.#jobsAt(link.peer.name)) {
      const isLost =
        pool?.peer?.report &&
        (await link.ask('follow', job.id).then(
          () => false,
          (error) => error.code === 'not-found',
        ));
      if (!isLost) continue;
      await this.#context.ledger
        .edit(job.id, (draft) => draft.changeSubmission((submission) => Object.assign(submission, { failure })))
        .catch(() => {});
    }
  }
}

export const kind: LauncherKind = { tracker, load: async (context) => new PeerLauncher(context) };
