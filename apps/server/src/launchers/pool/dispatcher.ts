// Sends each job to the host that the matchmaker chose, once. A placement is committed before its agent hears of it,
// and from then on the job goes nowhere else: an agent that is out of touch may well be running it.

import { once } from 'node:events';
import { chooseCards, reservationOf, type Waiting } from '@scansion/pool/match';
import { type LaunchEnd, type Match, messageOf, Refusal } from '@scansion/protocol';
import type { Draft } from '../../jobs/draft.ts';
import type { Ledger } from '../../jobs/ledger.ts';
import type { Links } from '../../jobs/links.ts';
import { outcomeOf } from '../../jobs/outcome.ts';
import { log } from '../../log.ts';
import type { Placement } from '../../store/records.ts';
import { entryOf, newStarterId, orderFor } from '../orders.ts';
import type { Board } from './board.ts';
import type { Directories } from './directories.ts';
import type { Hosts, KnownHost } from './hosts.ts';

/** Other work gets a turn after this many. */
const PLACEMENTS_A_TURN = 10;
/** A store that refuses a placement is not asked again at once. */
const RETRY_MS = 2000;
const REPLACED = 'Another agent took the name before this one said whether it had started the job. Submit it again.';
const FORGOTTEN = 'The host was forgotten before it said whether it had started the job.';

function record(draft: Draft, job: Waiting, match: Match, placement: Placement, { enforces }: KnownHost): void {
  const { submission } = draft.record;
  // It may have been cancelled meanwhile.
  if (!submission || submission.placement || outcomeOf(draft.record).state !== 'queued') return;
  const { host, starter, cores, memoryBytes } = placement;
  submission.placement = placement;
  submission.starters.push(starter);
  submission.attempts.push({
    host,
    allocation: { ...job.allocation, cores, memoryBytes },
    enforced: {
      cores: enforces.cores && job.spec.cores !== null,
      memory: enforces.memory && job.spec.memoryBytes !== null,
    },
    at: match.at,
    fromSeconds: null,
    diedOfMemory: false,
  });
  draft.addMatch(entryOf(job, match), match);
}

function giveUp(draft: Draft): void {
  const { submission } = draft.record;
  const { state } = outcomeOf(draft.record);
  if (state === 'running') draft.setSilent(true);
  if (state !== 'queued' || !submission?.placement) return;
  submission.failure = { exitCode: null, message: FORGOTTEN };
  draft.touch();
}

export class Dispatcher {
  readonly #ledger: Ledger;
  readonly #links: Links;
  readonly #hosts: Hosts;
  readonly #board: Board;
  readonly #directories: Directories;
  #turn: NodeJS.Immediate | undefined;
  #isClosed = false;

  constructor(ledger: Ledger, links: Links, hosts: Hosts, board: Board, directories: Directories) {
    this.#ledger = ledger;
    this.#links = links;
    this.#directories = directories;
    this.#hosts = hosts;
    this.#board = board;
    board.on('changed', () => this.#matchSoon());
    ledger.on('restored', () => this.#matchSoon());
    hosts.on('joined', (name) => {
      for (const { id } of board.jobsOn(name)) void this.#launch(id);
    });
    // A job that was cancelled on its way to a host may start there all the same.
    const cancelIfAsked = (id: string) => {
      const { placement, isCancelled } = ledger.running.get(id)?.pool ?? {};
      if (isCancelled && placement)
        links
          .get(id, placement.starter)
          ?.send({ kind: 'cancel' })
          .catch(() => {});
    };
    links.on('changed', cancelIfAsked);
    ledger.on('changed', ({ id }) => cancelIfAsked(id));
  }

  /** The agent's word that a starter has gone. A starter that reported speaks for itself. */
  async hearEnd(host: string, { job, starter, exitCode, message }: LaunchEnd): Promise<void> {
    if (!this.#ledger.queued.has(job)) return;
    await this.#ledger.edit(job, (draft) => {
      const { submission } = draft.record;
      const isOurs = submission?.placement?.starter === starter && submission.placement.host === host;
      if (!isOurs || outcomeOf(draft.record).state !== 'queued') return;
      submission.failure = { exitCode, message };
      draft.touch();
    });
  }

  /** Its jobs are lost from then on. One whose starter reports after all comes back. */
  async forget(host: string): Promise<void> {
    if (this.#ledger.isRestoring) await once(this.#ledger, 'restored');
    this.#hosts.demandGone(host);
    const ids = this.#board.jobsOn(host).map(({ id }) => id);
    const isHeard = (id: string) =>
      this.#ledger.running.get(id)?.openStarters.some((starter) => this.#links.get(id, starter));
    const heard = ids.filter(isHeard);
    if (heard.length > 0) {
      throw new Refusal(
        'conflict',
        `${host} still runs jobs (${heard.join(', ')}). Wait for them, or cancel them first.`,
      );
    }
    for (const id of ids) await this.#ledger.edit(id, (draft) => isHeard(id) || giveUp(draft));
    await this.#hosts.forget(host);
  }

  close(): void {
    this.#directories.close();
    this.#isClosed = true;
    clearImmediate(this.#turn);
  }

  #matchSoon(): void {
    // A host's running jobs count against it only once they are restored.
    if (this.#turn || this.#isClosed || this.#ledger.isRestoring) return;
    this.#turn = setImmediate(() => {
      this.#turn = undefined;
      // Each claim changes the board, which brings another turn.
      for (let count = 0; count < PLACEMENTS_A_TURN; count++) {
        const next = this.#board.next();
        if (!next) return;
        void this.#place(next.job, next.match);
      }
    });
  }

  async #place(job: Waiting, match: Match): Promise<void> {
    const host = this.#hosts.find(match.chosen ?? '');
    const possible = match.hosts.filter(({ failures }) => !failures.some(({ never }) => never));
    const placement: Placement = {
      host: host.name,
      agent: host.agent,
      starter: newStarterId(),
      ...reservationOf(job.allocation, host),
      cards: chooseCards(job, this.#board.host(host.name)),
      mostMemoryBytes: Math.max(...possible.map(({ name }) => this.#hosts.get(name)?.memoryBytes ?? 0)),
    };
    const claim = this.#board.claim(job.id, placement);
    const link = this.#hosts.link(host.name);
    const hasDirectory = !job.directory || this.#directories.isOn(host.name, job.directory);
    const isReady = await Promise.all([hasDirectory, link?.ready()]).then(
      ([has]) => link && has,
      () => link?.drop(),
    );
    try {
      if (isReady) await this.#ledger.edit(job.id, (draft) => record(draft, job, match, placement, host));
      claim.release();
      void this.#launch(job.id);
    } catch (error) {
      if (!this.#isClosed) log.warn({ job: job.id, cause: messageOf(error) }, 'Could not place a job');
      setTimeout(() => claim.release(), RETRY_MS).unref();
    }
  }

  /** It is safe to repeat, since an agent starts each starter once. */
  async #launch(id: string): Promise<void> {
    const { job, pool } = this.#ledger.queued.get(id) ?? {};
    if (!job?.submission || !pool?.placement) return;
    const { placement } = pool;
    const { host, starter, agent } = placement;
    const fail = (exitCode: number | null, message: string) =>
      this.hearEnd(host, { job: id, starter, exitCode, message }).catch(() => {});
    if (this.#hosts.get(host)?.agent !== agent) return fail(null, REPLACED);
    const link = this.#hosts.link(host);
    try {
      await link?.launch(orderFor(id, this.#ledger.commands.restore(id, job.submission.spec), pool, placement));
    } catch (error) {
      // An agent that is dropped dials again, and is then sent the order again.
      if (error instanceof Refusal && error.code === 'timeout') link?.drop();
      else await fail(126, messageOf(error));
    }
  }
}
