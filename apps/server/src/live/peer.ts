// The connection of a server that sends jobs here: offers and news go to it, jobs and commands come from it.
import { hasMoved } from '@scansion/pool/domains';
import { readJobSpec } from '@scansion/pool/match';
import { type Command, type DomainOffer, type HomeToPeer, type PeerToHome, Refusal } from '@scansion/protocol';
import { idSchema, parse } from '@scansion/protocol/schemas';
import type { Socket } from 'socket.io';
import type { Holder } from '../access/tokens.ts';
import type { JobChange } from '../jobs/ledger.ts';
import { guestIdOf } from '../launchers/peer/guests.ts';
import { commandSchema, forwardedSchema } from '../launchers/peer/messages.ts';
import { log } from '../log.ts';
import type { Services } from '../services.ts';
import { readUndelivered, trimOutbox } from '../store/outbox.ts';
import { readHead } from '../store/read-jobs.ts';
import { makeAnswering } from './answering.ts';
import { Relay } from './relay.ts';

/** An offer is looked at this long after a change, and the reasons of waiting jobs this often. */
const OFFER_MS = 1000;
const REASONS_MS = 5000;
const NEWS_MS = 60_000;
const MOST_UNANSWERED = 4096;

export function servePeer(socket: Socket<HomeToPeer, PeerToHome>, holder: Holder, services: Services): void {
  const { ledger, links, launchers, guests, database, transfers } = services;
  const relays = new Map<string, Relay>();
  let offered: DomainOffer | undefined;
  let offerTimer: NodeJS.Timeout | undefined;

  function publish(): void {
    offerTimer = undefined;
    const offer = guests.offerTo(holder);
    if (offered && !hasMoved(offered, offer)) return;
    offered = offer;
    socket.emit('offer', offer);
  }
  const publishSoon = () => {
    offerTimer ??= setTimeout(publish, OFFER_MS);
  };

  function relay(id: string, again = false): void {
    const known =
      relays.get(id) ?? new Relay(id, holder, services, (news) => socket.timeout(NEWS_MS).emitWithAck('news', news));
    if (!socket.connected) return;
    relays.set(id, known);
    void known.nudge(again);
  }

  function notice({ id, ended, moved }: JobChange): void {
    const { head, pool } = ended ?? ledger.active(id) ?? {};
    if (head?.owner !== holder.name) return;
    if (moved) publishSoon();
    if (pool?.homeKey) relay(id);
  }
  const noticeLink = (id: string) => relays.has(id) && relay(id);

  async function findOwn(key: string) {
    const head = await readHead(database, guestIdOf(holder, key));
    if (head?.owner === holder.name) return head;
    throw new Refusal('not-found', `This domain has no job of yours with the key ${key}.`);
  }

  const submit = (input: unknown) =>
    guests.inTurn(holder, async () => {
      const { key, job, allocation, upload } = parse(forwardedSchema, input, 'The job');
      const id = guestIdOf(holder, key);
      const visit = { homeKey: key, allocation, sent: { upload, bytes: 0 }, dryRun: false };
      if (!(await readHead(database, id))) await guests.submit(holder, { ...visit, spec: readJobSpec(job) });
      relay(id, true);
      offered = guests.offerTo(holder);
      return { offer: offered };
    });

  const follow = (input: unknown) =>
    guests.inTurn(holder, async () => {
      relay((await findOwn(parse(idSchema, input, 'The key'))).id, true);
      return {};
    });

  async function command(input: unknown) {
    const { key, starter, command } = parse(commandSchema, input, 'The command');
    const link = links.get(guestIdOf(holder, key), starter);
    if (!link) throw new Refusal('conflict', "The job's starter is out of touch with its own server. Try again later.");
    await link.send(command as Command);
    return {};
  }

  async function release(input: unknown) {
    const { id, key } = await findOwn(parse(idSchema, input, 'The key'));
    if (ledger.active(id)) return {};
    await trimOutbox(database, key);
    transfers.archives.drop(id, 'fetched');
    relays.get(id)?.close();
    relays.delete(id);
    return {};
  }

  const answering = makeAnswering(MOST_UNANSWERED);
  socket.on('submit', answering(submit)).on('follow', answering(follow));
  socket.on('command', answering(command)).on('release', answering(release));
  const reasonsTimer = setInterval(() => {
    for (const { job } of guests.activeOf(holder).slice(-100)) if (job.state === 'queued') noticeLink(job.id);
  }, REASONS_MS);
  ledger.on('changed', notice).on('restored', publishSoon);
  links.on('changed', noticeLink);
  launchers.on('changed', publishSoon);
  socket.on('disconnect', () => {
    clearInterval(reasonsTimer);
    clearTimeout(offerTimer);
    ledger.off('changed', notice).off('restored', publishSoon);
    links.off('changed', noticeLink);
    launchers.off('changed', publishSoon);
    for (const [id, each] of relays) {
      each.close();
      // Nobody judges a change that is on trial now, so the last proven setting must come back.
      for (const starter of ledger.running.get(id)?.openStarters ?? []) links.get(id, starter)?.drop?.();
    }
  });

  async function begin(): Promise<void> {
    guests.offerTo(holder);
    await launchers.freshHosts();
    if (socket.connected) publish();
    const active = guests.activeOf(holder).flatMap(({ job, pool }) => (pool?.homeKey ? job.id : []));
    for (const id of [...active, ...(await readUndelivered(database, holder.name))]) relay(id);
  }
  begin().catch((error) => {
    log.warn({ err: error }, 'Could not serve a peer');
    socket.conn.close(true);
  });
}
