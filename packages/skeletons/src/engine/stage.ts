// One task applied to a stream by a pool that can change size. An entry leaves the queue once, for one worker, and a
// worker is only ever retired between chunks: so each item is done exactly once.
import { TaskError } from '../task-error.ts';
import { Thread } from '../threads/thread.ts';
import { Bell } from './bell.ts';
import type { Budget } from './budget.ts';
import { caller } from './caller.ts';
import { Chunker } from './chunker.ts';
import { bytesOf, Meter } from './meter.ts';
import { FACTORING, type StagePlan } from './plan.ts';
import type { Runner } from './runner.ts';
import type { Entry, Source } from './source.ts';

/** Chunks for each worker that may be started and unread. The slack lets the rest go on past a slow one. */
const WINDOW_CHUNKS = 8;

export interface StageSetting {
  ordered: boolean;
  total: number | undefined;
  budget: Budget;
  /** Aborting it stops every stage of the run, and its reason is what the reader gets. */
  stop: AbortController;
}

export class Stage implements Source {
  readonly plan: StagePlan;
  readonly meter = new Meter();
  readonly settings: { workers: number; chunk: number };
  readonly #run: StageSetting;
  readonly #chunker = new Chunker();
  readonly #queue: Entry[] = [];
  readonly #free: Runner[] = [];
  readonly #busy = new Set<Runner>();
  /** Finished chunks, by their turn to be read. */
  readonly #output = new Map<number, Entry[]>();
  readonly #roomInQueue = new Bell();
  readonly #outputReady = new Bell();
  readonly #chunks = { started: 0, finished: 0, read: 0 };
  #unreadItems = 0;
  #inputEnded = false;

  constructor(plan: StagePlan, source: Source, run: StageSetting) {
    const { workers, chunk } = plan;
    this.plan = plan;
    this.settings = { workers, chunk };
    this.#run = run;
    run.budget.enrol(this);
    run.stop.signal.addEventListener('abort', () => this.#close());
    this.#feed(source).catch((error) => run.stop.abort(error));
  }

  /** Above the setting while the pool drains. */
  get workers(): number {
    return Math.max(this.settings.workers, this.#busy.size);
  }

  get queued(): number {
    return this.#queue.length;
  }

  get sharedThreads(): number {
    return this.#sharesThreads ? this.#free.length + this.#busy.size : 0;
  }

  /** Gives up an idle thread. */
  lend(): Thread | undefined {
    return this.#sharesThreads ? (this.#free.pop() as Thread | undefined) : undefined;
  }

  change(setting: 'workers' | 'chunk', value: number): void {
    this.settings[setting] = value;
    this.dispatch();
  }

  async pull(): Promise<Entry[] | undefined> {
    for (;;) {
      this.#run.stop.signal.throwIfAborted();
      const entries = this.#output.get(this.#chunks.read);
      if (entries) {
        this.#output.delete(this.#chunks.read++);
        this.#unreadItems -= entries.length;
        this.dispatch();
        return entries;
      }
      if (this.#inputEnded && this.#queue.length === 0 && this.#unreadItems === 0) return undefined;
      await this.#outputReady.wait();
    }
  }

  /** A stage with one replica at most may keep state in its thread. */
  get #sharesThreads(): boolean {
    return typeof this.plan.task !== 'function' && this.plan.maxWorkers > 1;
  }

  /** The items that give each worker one full chunk. */
  get #roundItems(): number {
    return this.settings.workers * (this.settings.chunk || this.#chunker.ceiling);
  }

  async #feed(source: Source): Promise<void> {
    while (!this.#inputEnded && !this.#run.stop.signal.aborted) {
      const room = this.#roundItems - this.#queue.length;
      if (room <= 0) {
        await this.#roomInQueue.wait();
        continue;
      }
      const entries = await source.pull(room);
      if (entries) for (const entry of entries) this.#queue.push(entry);
      else this.#inputEnded = true;
      if (this.#busy.size < this.settings.workers) this.dispatch();
    }
    this.#outputReady.ring();
  }

  #nextChunkItems(): number {
    const { workers, chunk } = this.settings;
    if (chunk !== FACTORING) return chunk;
    const queued = this.#queue.length;
    const promised = (this.#run.total ?? Infinity) - this.meter.totals.started;
    // A total that proves too small is no guide.
    const remaining = this.#inputEnded ? queued : promised < queued ? Infinity : promised;
    return Math.min(this.#chunker.next(remaining, workers), Math.ceil(queued / (workers - this.#busy.size)));
  }

  #newRunner(): Runner {
    const [{ task }, { stop, budget }] = [this.plan, this.#run];
    if (typeof task === 'function') return caller(task, stop.signal);
    return (this.#sharesThreads && budget.borrow(task)) || new Thread(task);
  }

  dispatch(): void {
    const { stop, budget } = this.#run;
    const { workers } = this.settings;
    const hasWork = () => !stop.signal.aborted && this.#queue.length > 0 && this.#busy.size < workers && budget.hasRoom;
    while (hasWork() && this.#unreadItems < WINDOW_CHUNKS * this.#roundItems) {
      this.#work(this.#queue.splice(0, this.#nextChunkItems())).catch((error) => stop.abort(error));
    }
    while (this.#free.length > Math.max(0, workers - this.#busy.size)) this.#free.pop()?.close();
    while (this.#free.length > 0 && this.#sharesThreads && budget.spareThreads < 0) this.#free.pop()?.close();
    const blockedWorkers = hasWork() ? workers - this.#busy.size : 0;
    if (blockedWorkers !== this.meter.blockedWorkers) this.meter.advance();
    this.meter.blockedWorkers = blockedWorkers;
    if (this.#queue.length < this.#roundItems) this.#roomInQueue.ring();
  }

  async #work(entries: Entry[]): Promise<void> {
    const [{ meter }, { budget }] = [this, this.#run];
    const turn = this.#chunks.started++;
    const items = entries.map(({ value }) => value);
    const sentBytes = bytesOf(items);
    this.#unreadItems += items.length;
    const runner = this.#free.pop() ?? this.#newRunner();
    const sentAtSeconds = meter.advance();
    meter.busyWorkers = this.#busy.add(runner).size;
    budget.busyWorkers++;
    const weight = this.plan.weigh?.(entries[0]?.index ?? 0);
    meter.totals.started += weight ?? items.length;
    const lane = meter.lanes?.begin(sentAtSeconds) ?? -1;

    const outcome = await runner.run(items);
    if (this.#run.stop.signal.aborted) return;
    const tripSeconds = meter.advance() - sentAtSeconds;
    this.#busy.delete(runner);
    this.#free.push(runner);
    meter.busyWorkers = this.#busy.size;
    budget.busyWorkers--;
    meter.lanes?.end(lane, sentAtSeconds + tripSeconds, items.length);
    if ('failedAt' in outcome) {
      const { index, value } = entries[outcome.failedAt] as Entry;
      throw new TaskError({ index, item: value, stage: this.plan.stage, cause: outcome.cause });
    }

    const { values, taskSeconds, taskSquares, cold } = outcome;
    const heldSeconds = cold ? taskSeconds : tripSeconds;
    const cost = { items: items.length, taskSeconds, taskSquares, heldSeconds, bytes: sentBytes + bytesOf(values) };
    meter.record(weight === undefined ? cost : { ...cost, items: weight, taskSquares: taskSquares / (weight || 1) });
    if (runner instanceof Thread) this.#chunker.learn(cost);
    entries.forEach((entry, position) => {
      entry.value = values[position];
    });
    this.#output.set(this.#run.ordered ? turn : this.#chunks.finished++, entries);
    budget.dispatch();
    this.#outputReady.ring();
  }

  #close(): void {
    for (const runner of [...this.#free.splice(0), ...this.#busy]) runner.close();
    this.#busy.clear();
    this.#outputReady.ring();
    this.#roomInQueue.ring();
  }
}
