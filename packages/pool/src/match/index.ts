import type { Allocation, Host, JobSpec, Match, Needs } from '@scansion/protocol';

/** Checks a job's fields and its file. Throws a Refusal that names the line or the field, and the cause. */
export function readJobSpec(_fields: Record<string, unknown>, _file?: { name: string; text: string }): JobSpec {
  throw new Error('To be written');
}

export interface Waiting {
  id: string;
  spec: JobSpec;
  allocation: Allocation;
  predicted: Needs | null;
}

/** The hosts and the queue, and every decision about them. It has no clock. */
export class Matchmaker {
  /** Adds a host, or replaces the one of this name. `host.jobs` is what is reserved on it. */
  setHost(_host: Host): void {}
  removeHost(_name: string): void {}
  /** The queue is in the order of `position`, so a retry keeps its place. */
  enqueue(_job: Waiting, _position: number): void {}
  remove(_id: string): void {}
  get queueLength(): number {
    return 0;
  }
  /** The first of the queue, in order. */
  head(_count: number): Waiting[] {
    return [];
  }
  /** The next job that can start now, with its match. It changes nothing: remove the job, and set its host again. */
  next(_at: number): { job: Waiting; match: Match } | undefined {
    return undefined;
  }
  /** Where a job would go now, or why it waits. One that is not in the queue stands at its end. */
  explain(_job: Waiting, _at: number): Match {
    throw new Error('To be written');
  }
}
