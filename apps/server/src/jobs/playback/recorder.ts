// Decides what a job's record keeps for playback, so that it costs little disk however large the job is.
import type { Frame } from '@scansion/protocol';
import type { Starter } from '../../store/records.ts';
import type { KeptLists } from '../recording.ts';
import type { Edition } from '../rulebook.ts';

const CHECKPOINT_SECONDS = 60;
/** For the lists of processes, programs, ranks and tasks, as JSON: at first, and then for each second of the job. */
const LIST_CHARS = { atFirst: 16 * 1024, perSecond: 256 };

export class Recorder {
  #last: { dueSeconds: number; edition: Edition } | undefined;
  readonly #firstSeconds: number;
  #isChanged = false;
  /** The time at which the allowance for lists will have paid for those kept so far. */
  #listsPaidSeconds = 0;
  readonly #behind = new Set<Starter>();

  /** Jobs that start together take their first checkpoint at different times, and so all their later ones. */
  constructor(jobKey: number) {
    this.#firstSeconds = CHECKPOINT_SECONDS / 2 + (jobKey % CHECKPOINT_SECONDS);
  }

  /** Something other than a frame has changed the job. */
  noteChange(): void {
    this.#isChanged = true;
  }

  get isChanged(): boolean {
    return this.#isChanged;
  }

  /** Whether a checkpoint must come before a frame of this time. */
  isDue(atSeconds: number, edition: Edition): boolean {
    const last = this.#last;
    return last?.edition !== edition || atSeconds >= last.dueSeconds;
  }

  noteCheckpoint(atSeconds: number, edition: Edition): void {
    const isEarly = atSeconds < this.#firstSeconds;
    this.#last = { dueSeconds: isEarly ? this.#firstSeconds : atSeconds + CHECKPOINT_SECONDS, edition };
    this.#isChanged = false;
    this.#behind.clear();
  }

  /** The sample log was sealed, so a checkpoint must come before the next frame. */
  noteSeal(): void {
    this.#last = undefined;
  }

  /** `starter.status` is as it stands after the frame. */
  listsToKeep(starter: Starter, { status = {} }: Frame): KeptLists {
    const isNew = Boolean(status.processes ?? status.programs ?? status.ranks ?? status.longestTasks);
    if (!isNew && !this.#behind.has(starter)) return {};
    if (this.#listsPaidSeconds > starter.atSeconds + LIST_CHARS.atFirst / LIST_CHARS.perSecond) {
      this.#behind.add(starter);
      return { listsSkipped: true };
    }
    const { processes, programs, ranks, longestTasks } = this.#behind.delete(starter) ? starter.status : status;
    const lists = { processes, programs, ranks, longestTasks };
    const costSeconds = JSON.stringify(lists).length / LIST_CHARS.perSecond;
    this.#listsPaidSeconds = Math.max(this.#listsPaidSeconds, starter.atSeconds) + costSeconds;
    return lists;
  }
}
