// Reads jobs: active ones from memory, the rest from the store.

import { EventEmitter } from 'node:events';
import { type ComparedRun, rowOfSweep } from '@scansion/analysis';
import {
  type CallTree,
  type Chart,
  type ChartQuery,
  type Job,
  type JobPage,
  type JobQuery,
  type JobSummary,
  type Lanes,
  type LanesQuery,
  listsSweepRuns,
  type Output,
  type OutputPart,
  Refusal,
  type SeriesList,
  sweepOf,
} from '@scansion/protocol';
import { chartWindow, readChart } from '../samples/read-chart.ts';
import { lanesWindow, readLanes } from '../samples/read-lanes.ts';
import { readWork } from '../samples/read-work.ts';
import { findHead, readCallTree, readPage, readSeries, readSweepRuns } from '../store/read-jobs.ts';
import { readPreviousId } from '../store/read-namesakes.ts';
import { readOutput, readOutputPart } from '../store/read-output.ts';
import type { JobHead } from '../store/records.ts';
import type { Reader } from '../store/transaction.ts';
import { summaryOf } from './describe.ts';
import { Fixes } from './fixes.ts';
import { trackerOf } from './launcher-hooks.ts';
import type { JobChange, Ledger } from './ledger.ts';
import type { Links } from './links.ts';
import { Playback } from './playback/playback.ts';
import type { Rulebook } from './rulebook.ts';
import { readSnapshot, type Snapshot } from './snapshot.ts';
import { BEING_RESTORED, OUT_OF_TOUCH } from './standstill.ts';

/** A frame's spans are read a moment after the time that it is dated by. */
const SPAN_LEAD_SECONDS = 0.1;
const MOST_PAGES = 32;

/** What whoever places jobs knows of them now, which is not stored. */
interface Queue {
  describe(snapshot: Snapshot): Promise<Partial<Job>>;
  /** The same jobs, with why each one waits. */
  withReasons(jobs: JobSummary[]): JobSummary[];
}

export class Catalogue extends EventEmitter<{ changed: [JobChange] }> {
  readonly #reader: Reader;
  readonly #ledger: Ledger;
  readonly #links: Links;
  readonly #queue: Queue;
  readonly #policy: Rulebook;
  readonly #playback: Playback;
  readonly fixes: Fixes;
  /** Shared by all who watch the list, until a job comes, goes or changes its state. */
  readonly #pages = new Map<string, Promise<JobPage>>();

  constructor(reader: Reader, ledger: Ledger, links: Links, queue: Queue, policy: Rulebook) {
    super();
    this.#reader = reader;
    this.#ledger = ledger;
    this.#links = links;
    this.#queue = queue;
    this.#policy = policy;
    this.#playback = new Playback(reader, policy);
    this.fixes = new Fixes(reader, ledger, policy);
    ledger.on('changed', (change) => {
      if (change.moved) this.#pages.clear();
      this.emit('changed', change);
    });
    links.on('changed', (id) => {
      const name = ledger.running.get(id)?.job.name;
      if (name) this.emit('changed', { id, name, moved: false, samplesFromSeconds: Infinity });
    });
  }

  /** With an `owner`, other tokens' jobs do not exist. */
  async findHead(idOrName: string, owner?: string): Promise<JobHead> {
    const head = await findHead(this.#reader, idOrName, owner);
    if (head) return head;
    throw new Refusal(
      'not-found',
      `No job has the id or name "${idOrName.slice(0, 200)}". "scansion jobs" lists them.`,
    );
  }

  /** As it is, or as it was at a moment of its run. */
  async find(idOrName: string, atSeconds?: number): Promise<Snapshot> {
    if (atSeconds !== undefined) return this.#playback.at(await this.find(idOrName), atSeconds);
    const byId = this.#ledger.active(idOrName);
    if (byId) return byId;
    const head = await this.findHead(idOrName);
    await this.#ledger.restore(head.id);
    return this.#ledger.active(head.id) ?? readSnapshot(this.#reader, head, this.#policy);
  }

  async job(idOrName: string, atSeconds?: number): Promise<Job> {
    const snapshot = await this.find(idOrName, atSeconds);
    const { job, openStarters } = snapshot;
    const findings = this.fixes.findingsOf(job);
    const reruns = await this.fixes.rerunsOf(job);
    if (job.playback) return { ...job, findings, reruns };
    const connected = job.state !== 'running' || openStarters.every((starter) => this.#links.get(job.id, starter));
    return {
      ...job,
      findings,
      reruns,
      connected,
      headline: this.#headlineOf(snapshot),
      ...(await this.#queue.describe(snapshot)),
    };
  }

  async page(query: JobQuery): Promise<JobPage> {
    const key = JSON.stringify(query);
    const page = this.#pages.get(key) ?? this.#readPage(query);
    if (this.#pages.size < MOST_PAGES) this.#pages.set(key, page);
    page.catch(() => this.#pages.delete(key));
    return this.refresh(await page);
  }

  async #readPage(query: JobQuery): Promise<JobPage> {
    const page = await readPage(this.#reader, query);
    for (const [at, job] of page.jobs.entries()) {
      void this.#ledger.restore(job.id, false);
      const sweep = query.owner !== undefined || listsSweepRuns(query.search) ? undefined : sweepOf(job);
      if (sweep) page.jobs[at] = rowOfSweep(sweep, await readSweepRuns(this.#reader, sweep)) ?? job;
    }
    return page;
  }

  /** The same page, with the latest figures of its active jobs. */
  refresh({ jobs, total }: JobPage): JobPage {
    const latest = jobs.map((listed) => {
      if (!listed.sweep && this.#ledger.restoration.has(listed.id)) return { ...listed, headline: BEING_RESTORED };
      const active = listed.sweep ? undefined : this.#ledger.active(listed.id);
      return active ? { ...summaryOf(active.job), headline: this.#headlineOf(active) } : listed;
    });
    return { jobs: this.#queue.withReasons(latest), total };
  }

  /** The verdict on a job that nobody hears from is no longer known to hold. A tracker may know more of its own. */
  #headlineOf({ job, openStarters, pool }: Snapshot): Job['headline'] {
    const isHeard = openStarters.length === 0 || openStarters.some((starter) => this.#links.get(job.id, starter));
    return job.state !== 'running' || isHeard || job.stopped || trackerOf(pool) ? job.headline : OUT_OF_TOUCH;
  }

  chart(snapshot: Snapshot, query: ChartQuery, sinceSeconds = 0): Promise<Chart> {
    const foci = query.focus ? [query.focus] : snapshot.defaultFoci;
    return readChart(this.#reader, snapshot, foci, chartWindow(query, snapshot.job), sinceSeconds);
  }

  async series({ head, job }: Snapshot): Promise<SeriesList> {
    const byFocus = new Map<string, string[]>();
    for (const { focus, metric } of await readSeries(this.#reader, head.key, job.playback?.atSeconds)) {
      if (!byFocus.get(focus)?.push(metric)) byFocus.set(focus, [metric]);
    }
    return { foci: [...byFocus].map(([focus, metrics]) => ({ focus, metrics })) };
  }

  previousId({ head, job }: Snapshot): Promise<string | null> {
    return readPreviousId(this.#reader, head, job);
  }

  work(snapshot: Snapshot): Promise<ComparedRun['work']> {
    return readWork(this.#reader, snapshot);
  }

  async callTree({ head }: Snapshot, profile: string): Promise<CallTree> {
    const tree = await readCallTree(this.#reader, head.key, profile);
    if (tree) return tree;
    throw new Refusal('not-found', 'The job has no finished profile with that id. Take one from its "profiles".');
  }

  lanes(snapshot: Snapshot, query: LanesQuery): Promise<Lanes> {
    const { job } = snapshot;
    const bySeconds = job.playback && job.totals.wallSeconds + SPAN_LEAD_SECONDS;
    return readLanes(this.#reader, snapshot, lanesWindow(query, job), bySeconds);
  }

  output({ head, outputChars }: Snapshot, afterChar?: number): Promise<Output> {
    return readOutput(this.#reader, head.key, outputChars, afterChar);
  }

  outputPart({ head, outputChars }: Snapshot, fromChar: number): Promise<OutputPart> {
    return readOutputPart(this.#reader, head.key, fromChar, outputChars);
  }
}
