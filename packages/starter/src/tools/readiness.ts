// When a tool that was given `{pid}`, and does not speak TDP, counts as ready.
import {
  type ProcessIdentity,
  readIfAlive,
  readStat,
  readStatusNumber,
  readThreadIds,
  type Stat,
} from '@scansion/procfs';

/** It has set itself up once it has slept for this long, and in any case once it is this old. */
const SETTLED_MS = { asleep: 250, most: 2000 };

export function isTracing(tool: Stat[], job: ProcessIdentity): boolean {
  const tracer = readStatusNumber(job.pid, 'TracerPid');
  return tool.some(({ pid }) => readThreadIds(pid).some((threadId) => threadId === tracer));
}

function isAsleep(tool: Stat[]): boolean {
  return tool.every(({ pid }) => readThreadIds(pid).every((id) => !/[RD]/.test(readStat(pid, id)?.state ?? '')));
}

export class Readiness {
  readonly #job: ProcessIdentity;
  readonly #startedAtMs = performance.now();
  #awakeAtMs = this.#startedAtMs;

  constructor(job: ProcessIdentity) {
    this.#job = job;
  }

  /** Takes the tool's processes as they are now. */
  look(tool: Stat[]): boolean {
    // A tracer has yet to ask for system calls when it first shows, and is done once it waits for the job to move.
    if (isTracing(tool, this.#job)) return isAsleep(tool) && readIfAlive(this.#job)?.state === 'S';
    const nowMs = performance.now();
    if (!isAsleep(tool)) this.#awakeAtMs = nowMs;
    return nowMs - this.#awakeAtMs >= SETTLED_MS.asleep || nowMs - this.#startedAtMs >= SETTLED_MS.most;
  }
}
