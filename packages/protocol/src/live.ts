// What travels on the two Socket.IO namespaces.
import type { Job, JobPage } from './job.ts';
import type { Reply } from './refusal.ts';
import type { Command, Role, TaskSpan } from './schemas/index.ts';

export const STARTERS_NAMESPACE = '/starters';
export const VIEWERS_NAMESPACE = '/viewers';

/** Given once the frames are committed. `refused` explains each one that was not valid. */
export interface Receipt {
  lastSeq: number;
  refused: string[];
}

export interface StarterToServer {
  hello(hello: unknown, answer: (reply: Reply<Receipt>) => void): void;
  frames(batch: unknown, answer: (reply: Reply<Receipt>) => void): void;
}

export interface ServerToStarter {
  command(command: Command, answer: (reply: Reply) => void): void;
}

export type Bucket = [atSeconds: number, min: number, mean: number, max: number];

export interface Chart {
  bucketSeconds: number;
  /** These buckets replace all from this time on. Zero in a snapshot. */
  sinceSeconds: number;
  series: { metric: string; focus: string; buckets: Bucket[] }[];
}

/** Every series that a job has. */
export interface SeriesList {
  foci: { focus: string; metrics: string[] }[];
}

export interface Lanes {
  fromSeconds: number;
  toSeconds: number;
  /** Each worker's spans, oldest first. */
  lanes: TaskSpan[][];
}

export interface Output {
  /** Whether earlier output exists that comes before this text and is not shown. */
  cut: boolean;
  /** Whether the text continues what was sent before, rather than replacing it. */
  continues: boolean;
  text: string;
}

export interface HostNow {
  name: string;
  /** The busy share of each core, one row a second, oldest first. Empty where it cannot be measured. */
  coreLoads: number[][];
  memory: { totalBytes: number; availableBytes: number } | null;
}

export interface TopicData {
  jobs: JobPage;
  job: Job;
  chart: Chart;
  lanes: Lanes;
  output: Output;
  host: HostNow;
}

export interface ViewerFrame {
  number: number;
  serverTime: number;
  updates: { key: string; reply: Reply<{ data: TopicData[keyof TopicData] }> }[];
}

export interface ViewerToServer {
  watch(key: unknown, topic: unknown): void;
  unwatch(key: unknown): void;
}

export interface ServerToViewer {
  frame(frame: ViewerFrame, acknowledge: () => void): void;
}

export interface Identity {
  name: string;
  role: Role;
}
