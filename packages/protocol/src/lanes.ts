// Which worker held a task, and when.
import { LIMITS } from './limits.ts';
import type { TaskSpan } from './schemas/index.ts';

/** Briefer tasks are joined, more of them the more lanes there are: a log gains at most about 100 spans a second. */
const SHORTEST_SECONDS = { least: 0.04, perLane: 0.01 };
/** The two halves of a cut task may be dated by reports that were delayed differently. */
const CUT_GAP_SECONDS = 0.25;

/** Adds a span to its lane's, joined to the last if that is the start of the same task, or both are brief. */
export function extendLane(lane: TaskSpan[], span: TaskSpan, shortestSeconds = 0): void {
  const last = lane.at(-1);
  const [, fromSeconds, toSeconds, finished, busySeconds] = span;
  const goesOn = last?.[3] === 0 && fromSeconds - last[2] < CUT_GAP_SECONDS;
  if (last && (goesOn || (finished > 0 && toSeconds - last[1] < shortestSeconds))) {
    last[2] = toSeconds;
    last[3] += finished;
    last[4] += busySeconds;
  } else lane.push([...span]);
}

/** Gives each task the lowest free lane. Tasks beyond the last lane are not logged. */
export class LaneLog {
  readonly #openSinceSeconds = Array<number | undefined>(LIMITS.lanes).fill(undefined);
  readonly #lanes: TaskSpan[][] = [];

  /** Answers with the lane, which `end` needs. */
  begin(atSeconds: number): number {
    const lane = this.#openSinceSeconds.indexOf(undefined);
    if (lane >= 0) this.#openSinceSeconds[lane] = atSeconds;
    return lane;
  }

  end(lane: number, atSeconds: number, finished: number): void {
    const fromSeconds = this.#openSinceSeconds[lane];
    if (fromSeconds === undefined) return;
    this.#openSinceSeconds[lane] = undefined;
    const seconds = Math.max(0, atSeconds - fromSeconds);
    this.add([lane, fromSeconds, fromSeconds + seconds, finished, seconds]);
  }

  add(span: TaskSpan): void {
    const lane = this.#lanes[span[0]] ?? [];
    this.#lanes[span[0]] = lane;
    extendLane(lane, span, Math.max(SHORTEST_SECONDS.least, SHORTEST_SECONDS.perLane * this.#lanes.length));
  }

  /** The spans since the last call. A task under way is cut here, so that a long one shows before it ends. */
  take(atSeconds: number): TaskSpan[] {
    this.#openSinceSeconds.forEach((fromSeconds, lane) => {
      if (fromSeconds === undefined) return;
      this.end(lane, atSeconds, 0);
      this.#openSinceSeconds[lane] = atSeconds;
    });
    return this.#lanes.flatMap((lane) => lane.splice(0));
  }
}

export function shiftSpan([lane, fromSeconds, toSeconds, finished, busySeconds]: TaskSpan, seconds: number): TaskSpan {
  return [lane, Math.max(0, fromSeconds + seconds), Math.max(0, toSeconds + seconds), finished, busySeconds];
}
