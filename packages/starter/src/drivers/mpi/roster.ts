import { LIMITS } from '@scansion/protocol';
import type { WatchedProcess } from '../../monitor/watched-process.ts';

export interface Rank {
  readonly rank: number;
  readonly pid: number;
  readonly program: string;
  /** On the monotonic clock. */
  readonly startedSeconds: number;
  /** Without its pauses. */
  readonly elapsedSeconds: number;
  readonly isRunning: boolean;
  /** While it lives, if it is in the job's tree. */
  readonly watched: WatchedProcess | undefined;
  /** It may be told the same again. */
  setPaused(isPaused: boolean): void;
}

/** The ranks of one MPI run. A later run replaces them; one that runs beside it waits its turn. */
export class Roster<Member extends Rank> {
  readonly #members = new Map<number, Member>();

  get members(): Member[] {
    return [...this.#members.values()];
  }

  /** Says whether there was room. */
  admit(member: Member): boolean {
    const { members } = this;
    // A larger run may show a new number first, so a clash of numbers is not the only sign.
    const isLater = members.every((each) => each.startedSeconds + each.elapsedSeconds < member.startedSeconds);
    const isAnotherRun = isLater || this.#members.has(member.rank);
    if (isAnotherRun && !members.some((each) => each.isRunning)) this.#members.clear();
    if (this.#members.has(member.rank) || this.#members.size >= LIMITS.ranks) return false;
    this.#members.set(member.rank, member);
    return true;
  }
}
