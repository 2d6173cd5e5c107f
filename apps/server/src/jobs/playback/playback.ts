// Gives a job as it was at any moment. One seek runs at a time, so many viewers cost live jobs no more than one does.
import { Refusal } from '@scansion/protocol';
import { readMatch } from '../../store/read-matches.ts';
import type { Reader } from '../../store/transaction.ts';
import { demandAllSamples } from '../downsampled.ts';
import type { Rulebook } from '../rulebook.ts';
import { type Snapshot, takeSnapshot } from '../snapshot.ts';
import { readSegment } from './segment.ts';
import { SegmentPlayer } from './segment-player.ts';

const MOST_PLAYERS = 8;
/** A page asks for each moment through several topics, and so does each of a presenter's followers. */
const MOST_MOMENTS = 16;

export class Playback {
  readonly #reader: Reader;
  readonly #rulebook: Rulebook;
  /** The latest used comes first. */
  #players: SegmentPlayer[] = [];
  readonly #moments = new Map<string, Promise<Snapshot>>();
  #seeking: Promise<unknown> = Promise.resolve();

  constructor(reader: Reader, rulebook: Rulebook) {
    this.#reader = reader;
    this.#rulebook = rulebook;
  }

  /** The present itself, for a moment that nothing in the record comes after. */
  async at(present: Snapshot, atSeconds: number): Promise<Snapshot> {
    const { head, job } = present;
    if (atSeconds >= Math.max(job.totals.wallSeconds, job.actions.at(-1)?.atSeconds ?? 0)) return present;
    demandAllSamples(job, 'played back');
    const key = `${head.key} ${atSeconds}`;
    const known = this.#moments.get(key);
    if (known) return known;
    const moment = this.#seeking.then(() => this.#seek(present, atSeconds));
    this.#seeking = moment.catch(() => {
      this.#moments.delete(key);
      this.#players = [];
    });
    // Until a later frame has come, one of an earlier time may still be added to this moment.
    if (atSeconds < job.totals.wallSeconds) this.#moments.set(key, moment);
    for (const old of [...this.#moments.keys()].slice(0, -MOST_MOMENTS)) this.#moments.delete(old);
    return moment;
  }

  async #seek(present: Snapshot, atSeconds: number): Promise<Snapshot> {
    const { head, sampleLog } = present;
    const player =
      this.#players.find((one) => one.canReach(head.key, atSeconds)) ?? (await this.#load(present, atSeconds));
    this.#players = [player, ...this.#players.filter((other) => other !== player)].slice(0, MOST_PLAYERS);
    await player.advanceTo(atSeconds);
    const { job, ...snapshot } = takeSnapshot(player.record, player.analysis, sampleLog);
    const isExact = player.segment.checkpoint.edition.release === this.#rulebook.edition.release;
    const attempt = job.submission?.attempts.at(-1);
    const match = attempt ? await readMatch(this.#reader, head.key, attempt.at) : null;
    return {
      ...snapshot,
      job: { ...job, match, playback: { atSeconds, listsAtSeconds: player.listsAtSeconds, isExact } },
    };
  }

  async #load({ head, sampleLog }: Snapshot, atSeconds: number): Promise<SegmentPlayer> {
    const segment = await readSegment(this.#reader, sampleLog, atSeconds);
    if (!segment) throw new Refusal('conflict', 'Nothing was recorded of the job by then. Choose a later moment.');
    return SegmentPlayer.load(
      this.#reader,
      head,
      sampleLog,
      segment,
      await this.#rulebook.asOf(segment.checkpoint.edition),
    );
  }
}
