// All that the story can see and do. The story itself has no I/O and no clock.
import type { Caption, Host, Job, JobNeeds, Recommendation } from '@scansion/protocol';

export interface Slide extends Caption {
  path: string;
  job?: string | undefined;
}

/** A job of the demo's, and what to add to its command. */
export interface DemoJob {
  kind: 'crawler' | 'archive' | 'fetch' | 'compress';
  flags?: string[];
}

/** Once the demo is told to stop, whatever returns a promise rejects with `Stopped`. */
export interface Environment {
  nowSeconds(): number;
  sleep(seconds: number): Promise<void>;
  show(slide: Slide): void;
  /** Starts the agents that do not run, and gives the names of all. */
  startAgents(): string[];
  /** The demo's own, by name. */
  hosts(): Promise<Host[]>;
  /** Keeps a host's CPU busy, outside the pool. */
  startLoad(host: string): void;
  stopLoad(): void;
  /** Each gives the job's id. `run` leaves the pool out. */
  submit(work: DemoJob): Promise<string>;
  run(work: DemoJob): Promise<string>;
  job(id: string): Promise<Job>;
  needs(id: string): Promise<JobNeeds>;
  apply(id: string, recommendation: Recommendation): Promise<void>;
  /** Ends the demo's jobs. */
  endJobs(): Promise<void>;
}

export class Stopped extends Error {}

const POLL_SECONDS = 0.5;

/** The first reading that will do, or else the last one within the limit. */
export async function until<Reading>(
  env: Pick<Environment, 'nowSeconds' | 'sleep'>,
  limitSeconds: number,
  read: () => Promise<Reading>,
  willDo: (reading: Reading) => unknown,
): Promise<Reading> {
  const endSeconds = env.nowSeconds() + limitSeconds;
  for (;;) {
    const reading = await read();
    if (willDo(reading) || env.nowSeconds() >= endSeconds) return reading;
    await env.sleep(POLL_SECONDS);
  }
}
