// One browser's connection. At most one frame is unacknowledged, and a change only marks a topic as stale,
// so a slow viewer gets fewer frames and costs no memory.
import {
  failure,
  LIMITS,
  Refusal,
  type ServerToViewer,
  type Topic,
  type ViewerFrame,
  type ViewerToServer,
} from '@scansion/protocol';
import { parse, topicSchema } from '@scansion/protocol/schemas';
import type { Socket } from 'socket.io';
import { answerFor, questionFrom } from '../access/redact.ts';
import { toRefusal } from '../faults.ts';
import type { Services } from '../services.ts';
import { type Change, type Feed, makeFeed } from './feeds.ts';

const MOST_TOPICS = 32;
/** Between two readings of one topic. */
const LEAST_GAP_MS = 250;
const HEARTBEAT_MS = 900;

type Update = ViewerFrame['updates'][number];

interface Watch {
  topic: Topic;
  feed: Feed;
  stale: boolean;
  readAtMs: number;
}

export class Viewer {
  /** The ids or names of those that it watches. */
  jobs: ReadonlySet<string> = new Set();
  readonly #socket: Socket<ViewerToServer, ServerToViewer>;
  readonly #services: Services;
  readonly #watches = new Map<string, Watch>();
  readonly #refusals = new Map<string, Refusal>();
  #timer: NodeJS.Timeout | undefined;
  #number = 0;
  #busy = false;
  #dueAtMs = 0;

  constructor(socket: Socket<ViewerToServer, ServerToViewer>, services: Services) {
    this.#socket = socket;
    this.#services = services;
    socket.on('watch', (key, topic) => isKey(key) && this.#watch(key, topic));
    socket.on('unwatch', (key) => isKey(key) && this.#unwatch(key));
    socket.on('disconnect', () => clearTimeout(this.#timer));
    this.#schedule();
  }

  notice(change: Change): void {
    for (const watch of this.#watches.values()) {
      if (!watch.feed.notice(change)) continue;
      watch.stale = true;
      this.#sendBy(watch.readAtMs + LEAST_GAP_MS);
    }
  }

  #watch(key: string, input: unknown): void {
    this.#unwatch(key);
    try {
      if (this.#watches.size >= MOST_TOPICS) {
        throw new Refusal('too-large', `A connection may watch ${MOST_TOPICS} topics. Unwatch one first.`);
      }
      const topic = questionFrom(this.#socket.data, parse(topicSchema, input, 'The topic'));
      this.#watches.set(key, { topic, feed: makeFeed(topic, this.#services), stale: true, readAtMs: 0 });
    } catch (error) {
      if (this.#refusals.size < MOST_TOPICS) this.#refusals.set(key, toRefusal(error));
    }
    this.#noteJobs();
    this.#sendBy(0);
  }

  #unwatch(key: string): void {
    this.#watches.delete(key);
    this.#refusals.delete(key);
    this.#noteJobs();
  }

  #noteJobs(): void {
    this.jobs = new Set([...this.#watches.values()].flatMap(({ topic }) => ('job' in topic ? topic.job : [])));
  }

  #sendBy(atMs: number): void {
    if (atMs >= this.#dueAtMs) return;
    this.#dueAtMs = atMs;
    this.#schedule();
  }

  #schedule(): void {
    if (this.#busy || !this.#socket.connected) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), Math.max(0, this.#dueAtMs - performance.now()));
  }

  async #send(): Promise<void> {
    this.#busy = true;
    this.#dueAtMs = performance.now() + HEARTBEAT_MS;
    const stale = [...this.#watches].filter(([, watch]) => watch.stale);
    const replies = await Promise.all(stale.map(([, watch]) => this.#read(watch)));
    const updates: Update[] = [...this.#refusals].map(([key, refusal]) => ({ key, reply: failure(refusal) }));
    this.#refusals.clear();
    for (const [index, [key, watch]] of stale.entries()) {
      const reply = replies[index];
      // The key may have been given to another topic during the read.
      if (reply && this.#watches.get(key) === watch) updates.push({ key, reply });
    }
    this.#socket.emit('frame', { number: ++this.#number, serverTime: Date.now(), updates }, () => {
      this.#busy = false;
      this.#schedule();
    });
  }

  async #read(watch: Watch): Promise<Update['reply'] | undefined> {
    watch.stale = false;
    watch.readAtMs = performance.now();
    try {
      const data = await watch.feed.read();
      return data && { ok: true, data: answerFor(this.#socket.data, data, this.#services.scriptNames) };
    } catch (error) {
      // After an error the viewer needs a snapshot. One that was not expected is tried again with the next frame.
      watch.feed = makeFeed(watch.topic, this.#services);
      watch.stale ||= !(error instanceof Refusal);
      return failure(toRefusal(error));
    }
  }
}

function isKey(key: unknown): key is string {
  // Room for a topic's own JSON, which makes a natural key.
  return typeof key === 'string' && key.length <= 4 * LIMITS.textLength;
}
