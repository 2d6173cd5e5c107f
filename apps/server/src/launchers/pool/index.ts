// The pool: hosts that run an agent, and the matchmaker's queue for them.
import type { Waiting } from '@scansion/pool/match';
import { allocate } from '@scansion/pool/needs';
import {
  type Inputs,
  isInTouch,
  type Job,
  type JobSpec,
  type JobSummary,
  LIMITS,
  type Match,
  Refusal,
} from '@scansion/protocol';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { readMatch } from '../../store/read-matches.ts';
import type { BenchmarkRequest, Launcher, LauncherContext, LauncherKind, NewJob, Plan } from '../launcher.ts';
import { entryOf } from '../orders.ts';
import { Benchmarks } from './benchmarks.ts';
import { Board } from './board.ts';
import { Directories } from './directories.ts';
import { Dispatcher } from './dispatcher.ts';
import { Hosts } from './hosts.ts';
import { LoadLog } from './load-history.ts';
import { reportOwnCost } from './own-cost.ts';

/** In a large pool, the rest of a page's queued jobs get no reason of their own. */
const EXPLAINING_MS = 20;

const headlineOf = ({ summary, outcome }: Match): Job['headline'] => ({
  text: summary,
  tone: outcome === 'never' ? 'warning' : 'info',
});

export class Pool implements Launcher {
  readonly hosts: Hosts;
  readonly benchmarks: Benchmarks;
  readonly board: Board;
  readonly loads: LoadLog;
  readonly dispatcher: Dispatcher;
  readonly #context: LauncherContext;
  readonly #directories: Directories;

  constructor(context: LauncherContext, hosts: Hosts, benchmarks: Benchmarks) {
    const { database, ledger, links, announce } = context;
    this.#context = context;
    this.hosts = hosts;
    this.benchmarks = benchmarks;
    this.board = new Board(ledger, hosts).on('changed', announce);
    this.#directories = new Directories(hosts, this.board);
    reportOwnCost(ledger, hosts);
    this.loads = new LoadLog(database, hosts);
    this.dispatcher = new Dispatcher(ledger, links, hosts, this.board, this.#directories);
  }

  close(): void {
    this.dispatcher.close();
  }

  listHosts() {
    return { hosts: this.board.hosts };
  }

  async admit(directory: string | null, isDryRun: boolean): Promise<void> {
    if (!isDryRun && this.board.queueLength >= LIMITS.queuedJobs) {
      throw new Refusal('too-large', `At most ${LIMITS.queuedJobs} jobs may wait. Submit this one later.`);
    }
    if (directory !== null) await this.#directories.survey(directory);
  }

  async findInputs(spec: JobSpec, directory: string | null): Promise<Inputs | undefined> {
    const { hosts, board } = this;
    const { allocation } = allocate(spec, null);
    const { hosts: ranked } = board.explain({ id: '', spec, allocation, predicted: null, directory });
    const best = ranked.find(({ name, failures }) => hosts.link(name) && !failures.some(({ never }) => never));
    const link = best && hosts.link(best.name);
    return link?.inputs(spec.command, directory).catch(() => undefined);
  }

  /** The board takes the job from the ledger, and the dispatcher learns of a cancellation there too. */
  async submit(job: Waiting, created?: NewJob): Promise<Plan> {
    const match = this.board.explain(job);
    if (created) await this.#context.ledger.edit(job.id, () => {}, { orCreate: created });
    return { match, allocation: job.allocation };
  }

  async describe({ job, head, pool }: Snapshot): Promise<Partial<Job>> {
    const { board } = this;
    const waiting = board.waiting(job.id);
    if (waiting) {
      const match = { ...board.explain(waiting), chosen: null, reserved: undefined };
      return { match, headline: headlineOf(match) };
    }
    const match = await readMatch(this.#context.database, head.key);
    const host = job.state === 'queued' && pool?.placement?.host;
    if (!host || board.hosts.some((each) => each.name === host && isInTouch(each))) return { match };
    const text = `Contact with ${host} was lost as the job was sent there. It waits for word, so that it never runs twice.`;
    return { match, connected: false, headline: { text, tone: 'warning' } };
  }

  withReasons(jobs: JobSummary[]): JobSummary[] {
    const untilMs = performance.now() + EXPLAINING_MS;
    return jobs.map((job) => {
      const waiting = performance.now() < untilMs && this.board.waiting(job.id);
      return waiting ? { ...job, headline: headlineOf(this.board.explain(waiting)) } : job;
    });
  }

  listWaiting(most: number) {
    const first = this.board.head(most).map((job) => ({ ...entryOf(job, this.board.explain(job)), chosen: null }));
    return { count: this.board.queueLength, first };
  }

  async runBenchmarks(asked: BenchmarkRequest): Promise<undefined> {
    await this.benchmarks.repeat(asked);
  }
}

export const kind: LauncherKind = {
  async load(context) {
    const hosts = await Hosts.load(context.database);
    return new Pool(context, hosts, await Benchmarks.load(context.database, hosts));
  },
};
