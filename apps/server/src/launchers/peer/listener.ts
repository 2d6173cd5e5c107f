// Takes in what a peer tells of our jobs. Their frames go through our own analysis, and our commands go back the same way.
import { existsSync } from 'node:fs';
import { type Command, isActive, LIMITS, maskSpec, messageOf, Refusal } from '@scansion/protocol';
import { parse } from '@scansion/protocol/schemas';
import { receiveFile } from '@scansion/transfer';
import type { Draft } from '../../jobs/draft.ts';
import type { Link } from '../../jobs/links.ts';
import { readLines } from '../../jobs/read-lines.ts';
import { log } from '../../log.ts';
import type { StoredSubmission } from '../../store/records.ts';
import type { LauncherContext } from '../launcher.ts';
import { entryOf } from '../orders.ts';
import { type News, newsSchema, type Report } from './messages.ts';
import type { PeerLink } from './peer-link.ts';

const COMMAND_MS = 8000;

function takeReport(draft: Draft, { starters, attempts, current, hasFiles: _, ...report }: Report): void {
  const { record } = draft;
  const offsetOf = (id: string | undefined) =>
    record.starters.find(({ identity }) => identity.starter === id)?.offsetSeconds ?? null;
  const changes = (submission: StoredSubmission): Partial<StoredSubmission> => {
    const { host = '', allocation = submission.allocation } = attempts.at(-1) ?? {};
    const { coresFrom: _, memoryFrom: __, ...resources } = allocation;
    return {
      starters,
      attempts: attempts.map((attempt, at) => ({ ...attempt, fromSeconds: offsetOf(starters[at]) })),
      placement: current === null ? null : { host, agent: 'peer', starter: current, ...resources, mostMemoryBytes: 0 },
      peer: submission.peer && { ...submission.peer, report },
    };
  };
  const { submission } = record;
  // Each change costs a checkpoint.
  if (!submission || JSON.stringify(submission) === JSON.stringify({ ...submission, ...changes(submission) })) return;
  draft.changeSubmission((own) => Object.assign(own, changes(own)));
}

export class Listener {
  readonly #context: LauncherContext;
  /** By job, the ways to its starters. */
  readonly #linked = new Map<string, { through: PeerLink; links: Link[] }>();
  readonly #finishing = new Set<string>();

  constructor(context: LauncherContext) {
    this.#context = context;
  }

  async hear(peer: PeerLink, input: unknown): Promise<{ isCancelled: boolean }> {
    const news = parse(newsSchema, input, 'The news');
    const { key, report } = news;
    const isOver = !isActive(report);
    const isCancelled = await this.#context.ledger.edit(key, (draft) => {
      const { submission } = draft.record;
      if (submission?.peer?.name !== peer.peer.name) throw new Refusal('not-found', `Job ${key} was not sent there.`);
      // Its end counts once its files are here too.
      const { state = 'queued' } = submission.peer.report ?? {};
      const hasStarted = draft.record.starters.length + news.starters.length > 0;
      const meanwhile = {
        ...report,
        ...(isOver && isActive({ state }) && { state: hasStarted ? 'running' : state, exitCode: null }),
      };
      this.#takeStarters(draft, news);
      takeReport(draft, meanwhile);
      for (const { starter: id, line } of news.frames) {
        const starter = draft.record.starters.find(({ identity }) => identity.starter === id);
        if (starter) for (const frame of readLines(key, [line]).valid) draft.accept(starter, frame);
      }
      if (news.match) draft.addMatch(entryOf({ id: key, ...submission }, news.match), news.match);
      return submission.isCancelled;
    });
    this.#setLinks(peer, news);
    if (isOver) void this.#finish(peer, key, report);
    return { isCancelled };
  }

  /** Its starters are out of touch with it. */
  forget(peer: PeerLink): void {
    for (const [key, { through }] of this.#linked) if (through === peer) this.#setLinks(peer, { key, linked: [] });
  }

  /** A process or a folder that the peer names is none of this machine's. */
  #takeStarters(draft: Draft, { key, starters }: News): void {
    const { submission, starters: known } = draft.record;
    const directory = submission?.spec.directory ?? submission?.files?.directory ?? '';
    for (const { identity, ageSeconds } of starters.slice(0, LIMITS.startersPerJob - known.length)) {
      const own = { ...maskSpec(identity), job: key, directory, process: undefined };
      draft.join(own, Math.round(Date.now() - ageSeconds * 1000));
    }
  }

  #setLinks(peer: PeerLink, { key, linked }: Pick<News, 'key' | 'linked'>): void {
    const { links } = this.#context;
    const before = this.#linked.get(key)?.links ?? [];
    const now = linked.map(({ starter, ageSeconds }): Link => {
      const bornAtSeconds = performance.now() / 1000 - ageSeconds;
      const send = async (command: Command) => {
        await peer.ask('command', { key, starter, command }, COMMAND_MS).catch((error: Refusal) => {
          // It may have been carried out all the same.
          throw error.code === 'unavailable' ? new Refusal('timeout', error.message) : error;
        });
      };
      const made = { job: key, starter, send, ageSeconds: () => performance.now() / 1000 - bornAtSeconds };
      return before.find((link) => link.starter === starter) ?? made;
    });
    for (const link of before) if (!now.includes(link)) links.remove(link);
    for (const link of now) if (!before.includes(link)) links.add(link);
    if (now.length > 0) this.#linked.set(key, { through: peer, links: now });
    else this.#linked.delete(key);
  }

  /** If this is cut short, the peer tells of the end again on the next connection. */
  async #finish(peer: PeerLink, key: string, report: Report): Promise<void> {
    if (this.#finishing.has(key)) return;
    this.#finishing.add(key);
    const { ledger, transfers } = this.#context;
    try {
      const archive = transfers.archives.pathsOf(key).fetched;
      if (report.hasFiles && ledger.active(key)?.pool?.spec.fetch && !existsSync(archive)) {
        await receiveFile(archive, {
          locate: () => peer.peer,
          steps: ['jobs', report.id, 'files'],
          persists: () => peer.offer !== null,
          onProgress: transfers.progressOf(key, 'fetched'),
        }).catch((error) =>
          error.code === 'not-found' || error.code === 'too-large' ? undefined : Promise.reject(error),
        );
      }
      await ledger.edit(key, (draft) => takeReport(draft, report));
      await peer.ask('release', key);
    } catch (error) {
      log.warn({ job: key, cause: messageOf(error) }, 'Could not finish a job that a peer ran');
    } finally {
      this.#finishing.delete(key);
    }
  }
}
