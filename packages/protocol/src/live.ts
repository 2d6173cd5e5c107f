// What travels on the Socket.IO namespaces.

import type { Chart } from './answers/chart.ts';
import type { Finding } from './answers/findings.ts';
import type { HostList } from './answers/hosts.ts';
import type { Job, JobPage } from './answers/jobs.ts';
import type { Action } from './answers/tuning.ts';
import type { Overview } from './overview.ts';
import type { LoadHistory, MatchFeed } from './pool.ts';
import type { Stage } from './presenting.ts';
import type { Reply } from './refusal.ts';
import type { BenchmarkPlan, Command, LaunchOrder, TaskSpan } from './schemas/index.ts';

export const STARTERS_NAMESPACE = '/starters';
export const CENTRAL_NAMESPACE = '/central';
export const AGENTS_NAMESPACE = '/agents';
export const PEERS_NAMESPACE = '/peers';
export const VIEWERS_NAMESPACE = '/viewers';

/** Given once the frames are committed. `refused` explains each one that was not valid. */
export interface Receipt {
  /** A busy server asks for the next frames only after this long, in one batch. The last frame need not wait. */
  restMs?: number | undefined;
  lastSeq: number;
  refused: string[];
  /** Once the starter's last frame is among them. */
  conclusion?: Conclusion;
}

/** What the server makes of a job as a starter leaves it. */
export interface Conclusion
  extends Pick<Job, 'efficiency' | 'advice' | 'slurm'>,
    Partial<Pick<Job, 'account' | 'gpu' | 'steps' | 'unavailable' | 'reruns'>> {
  /** The one that matters most. */
  finding: Finding | null;
  /** The changes that helped, and were kept. */
  helped: Action[];
  /** Set for the starter whose end is the job's, if it has others. */
  whole?: Pick<Job, 'exitCode' | 'totals' | 'hosts'>;
}

export interface StarterToServer {
  hello(hello: unknown, answer: (reply: Reply<Receipt>) => void): void;
  frames(batch: unknown, answer: (reply: Reply<Receipt>) => void): void;
  backlog(backlog: unknown, answer: (reply: Reply<Pick<Receipt, 'refused'>>) => void): void;
}

export interface ServerToStarter {
  command(command: Command, answer: (reply: Reply) => void): void;
}

/** In the central context, the server puts `task.0` and so on. */
export const TASK_PREFIX = 'task.';

export interface StarterToCentral {
  /** Comes first. Every attribute is told before the answer. */
  join(join: unknown, answer: (reply: Reply) => void): void;
  /** The sender too is told the attribute, before the answer. */
  put(put: unknown, answer: (reply: Reply) => void): void;
}

export interface CentralToStarter {
  attribute(name: string, text: string): void;
}

export interface AgentToServer {
  /** Comes first on each connection. */
  join(join: unknown, answer: (reply: Reply) => void): void;
  load(report: unknown): void;
  benchmarks(report: unknown): void;
  /** The agent keeps its record of a launch until this is answered. */
  ended(end: unknown, answer: (reply: Reply) => void): void;
  /** The agent is stopping. Its jobs run on. */
  leave(answer: (reply: Reply) => void): void;
  /** For the link's benchmark: the server answers at once, and keeps nothing. */
  echo(bytes: unknown, answer: (reply: Reply) => void): void;
}

export interface ServerToAgent {
  /** Asked just before a job is given to the agent, since a job that may have reached it cannot go elsewhere. */
  ready(answer: (reply: Reply) => void): void;
  launch(order: LaunchOrder, answer: (reply: Reply) => void): void;
  plan(plan: BenchmarkPlan): void;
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

export interface OutputPart extends Output {
  /** Where to ask from next. It is `totalChars` once all has been read. */
  nextChar: number;
  totalChars: number;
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
  stage: Stage;
  host: HostNow;
  hosts: HostList;
  load: LoadHistory;
  matches: MatchFeed;
  overview: Overview;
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
