// Tells a job's home all that this server learns of the job, in order, and each part until the home has committed it.
import { isActive, LIMITS, type Reply } from '@scansion/protocol';
import type { Holder } from '../access/tokens.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import type { News, Report } from '../launchers/peer/messages.ts';
import type { Services } from '../services.ts';
import { readOutbox, trimOutbox } from '../store/outbox.ts';
import { readStarterHeads } from '../store/read-jobs.ts';

const RETRY_MS = 2000;
/** Frames that the home has are removed once this many have gathered. */
const TRIM_FRAMES = 100;

type Tell = (news: News) => Promise<Reply<{ isCancelled: boolean }>>;

export class Relay {
  readonly #id: string;
  readonly #holder: Holder;
  readonly #services: Services;
  readonly #tell: Tell;
  readonly #introduced = new Set<string>();
  /** The host in the match that the home has. */
  #chosen: string | null = null;
  #place = 0;
  #trimmedPlace = 0;
  #told = { match: '', news: '' };
  #hasNews = false;
  #isBusy = false;
  #isClosed = false;

  constructor(id: string, holder: Holder, services: Services, tell: Tell) {
    this.#id = id;
    this.#holder = holder;
    this.#services = services;
    this.#tell = tell;
  }

  /** With `again`, the home is told even if nothing has changed, and so can answer that it has cancelled the job. */
  async nudge(again = false): Promise<void> {
    if (again) this.#told.news = '';
    this.#hasNews = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      while (this.#hasNews && !this.#isClosed) {
        this.#hasNews = false;
        await this.#send();
      }
    } catch {
      setTimeout(() => this.nudge(), RETRY_MS).unref();
    } finally {
      this.#isBusy = false;
    }
  }

  close(): void {
    this.#isClosed = true;
  }

  async #send(): Promise<void> {
    const { catalogue, database, links, queue, control } = this.#services;
    // The job is read before its frames, so an end is never told ahead of them.
    const snapshot = await catalogue
      .find(this.#id)
      .catch((error) => (error.code === 'not-found' ? undefined : Promise.reject(error)));
    const key = snapshot?.pool?.homeKey;
    if (!snapshot || !key) return this.close();
    const { head, openStarters } = snapshot;
    const { rows, isAll } = await readOutbox(database, head.key, this.#place);
    const isNew =
      rows.some(({ starter }) => !this.#introduced.has(starter)) || snapshot.offsets.length > this.#introduced.size;
    const heads = isNew
      ? (await readStarterHeads(database, head.key)).filter(({ identity }) => !this.#introduced.has(identity.starter))
      : [];
    const { report, match } = await this.#describe(snapshot, isAll);
    const linked = openStarters.flatMap((starter) => links.get(this.#id, starter) ?? []);
    const told = {
      match: JSON.stringify(match && { ...match, at: 0 }) ?? this.#told.match,
      news: JSON.stringify([report, linked]),
    };
    if (rows.length + heads.length === 0 && told.match === this.#told.match && told.news === this.#told.news) return;
    const reply = await this.#tell({
      ...{ key, report, match: told.match === this.#told.match ? undefined : match },
      starters: heads.map(({ identity, offsetSeconds }) => ({
        identity,
        ageSeconds: Math.max(0, (Date.now() - head.startedAt) / 1000 - offsetSeconds),
      })),
      frames: rows.map(({ starter, line }) => ({ starter, line })),
      linked: linked.map((link) => ({ starter: link.starter, ageSeconds: Math.max(0, link.ageSeconds()) })),
    });
    if (!reply.ok && reply.error.code === 'not-found') return this.close();
    if (!reply.ok) throw new Error('The home did not take the news.');
    for (const { identity } of heads) this.#introduced.add(identity.starter);
    [this.#told, this.#place] = [told, rows.at(-1)?.place ?? this.#place];
    if (match) this.#chosen = match.chosen;
    this.#hasNews ||= !isAll;
    if (reply.isCancelled && isActive(snapshot.job) && !snapshot.pool?.isCancelled) {
      await (queue.cancels(snapshot) ? queue.cancel(snapshot) : control.cancel(snapshot));
    }
    if (this.#place - this.#trimmedPlace < TRIM_FRAMES) return;
    await trimOutbox(database, head.key, this.#place);
    this.#trimmedPlace = this.#place;
  }

  /** While the job runs and has told its match, its starter says all. */
  async #describe(snapshot: Snapshot, isAll: boolean): Promise<{ report: Report; match: News['match'] }> {
    const { catalogue, guests } = this.#services;
    const { pool, offsets } = snapshot;
    const isSettled = snapshot.job.state === 'running' && this.#chosen === snapshot.job.host;
    const job = isSettled ? snapshot.job : guests.jobFor(this.#holder, await catalogue.job(this.#id));
    const { state, exitCode } =
      isAll || isActive(snapshot.job) ? snapshot.job : { state: 'running' as const, exitCode: null };
    const { text, tone } = job.headline;
    const isOwnWord = state === 'queued' || state === 'lost' || offsets.length === 0 || snapshot.hasLaunchersHeadline;
    const report = {
      ...{
        id: this.#id,
        state,
        exitCode,
        starters: [...(pool?.starters ?? [])],
        attempts: job.submission?.attempts ?? [],
      },
      headline: isOwnWord && tone !== 'good' ? { text: text.slice(0, LIMITS.textLength), tone } : null,
      current: pool?.placement?.starter ?? null,
      hasFiles: pool?.files?.fetched?.state === 'kept',
    };
    return { report, match: job.match ?? undefined };
  }
}
