// Gathers what tools report into numbered frames.
import {
  type Frame,
  isCountKnob,
  type JobEvent,
  type Knob,
  LIMITS,
  once,
  Refusal,
  type Sample,
  type Samples,
} from '@scansion/protocol';
import type { Context } from '@scansion/tdp';

const STATUS_PARTS = [
  'paused',
  'pattern',
  'fallbacks',
  'taskCount',
  'processes',
  'programs',
  'totals',
  'leadProcess',
  'longestTasks',
  'gpuCards',
  'stalledWaits',
  'samplingObstacle',
  'ranks',
  'probes',
  'profiles',
  'unavailable',
];
const LISTS = ['processes', 'programs', 'ranks'];
/** A change to one of these is sent at once, not with the next sample. */
const URGENT_PARTS = ['paused', 'pattern', 'knobs', 'fallbacks', 'probes', 'profiles'];
/** While the server is away, the long lists go in one frame of this many, to make the spool last. */
const FRAMES_PER_LIST = 30;
const OUTPUT_FRAMES_PER_SECOND = 8;
/** Room is kept for the monitor, whose samples come last in each second. */
const SERIES_FOR_TOOLS = LIMITS.seriesPerFrame / 4;

/** Keeps frames small, and the digits of a task that takes microseconds. */
const rounded = (_key: string, value: unknown) =>
  typeof value === 'number' && !Number.isInteger(value)
    ? Number(Math.abs(value) < 1 ? value.toPrecision(4) : value.toFixed(4))
    : value;

export interface FrameSink {
  nowSeconds(): number;
  /** False while frames pile up in a spool that has a cap. */
  hasRoom(): boolean;
  /** Says whether the frame was kept. */
  write(line: string, isLast: boolean): boolean;
}

export class FrameBuilder {
  readonly #sink: FrameSink;
  /** Each part as JSON. It is written when first needed, and once. */
  readonly #status = new Map<string, () => string>();
  readonly #sent = new Map<string, string>();
  readonly #knobs = new Map<string, Knob>();
  #samples: Samples = {};
  #series = 0;
  #spans: Frame['spans'];
  #events: JobEvent[] = [];
  #output = '';
  #skippedChars = 0;
  #outputFrames = 0;
  #seq = 0;
  #lostFrames = 0;
  #soon: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(context: Context, sink: FrameSink) {
    this.#sink = sink;
    context.subscribe('*', (name, value) => {
      if (name === 'spans') this.#spans = value as Frame['spans'];
      if (name === 'callTree') this.#write({ callTree: value as Frame['callTree'] });
      if (STATUS_PARTS.includes(name)) this.#set(name, value);
      if (!name.startsWith('knob.') || (!this.#knobs.has(name) && this.#knobs.size >= LIMITS.knobs)) return;
      // The pattern's own knobs matter most, and come first.
      const knobs = [...this.#knobs.set(name, value as Knob).values()];
      this.#set(
        'knobs',
        knobs.sort((a, b) => Number(isCountKnob(b)) - Number(isCountKnob(a))),
      );
    });
  }

  /** A later value of one series in the same second replaces the earlier. */
  addSamples(values: Required<Sample>[], fromMonitor: boolean): void {
    for (const { focus, metric, value } of values) {
      const known = this.#samples[focus] !== undefined && Object.hasOwn(this.#samples[focus], metric);
      if (!known && this.#series >= (fromMonitor ? LIMITS.seriesPerFrame : SERIES_FOR_TOOLS)) {
        throw new Refusal('too-large', `Tools may send ${SERIES_FOR_TOOLS} series a second. Send fewer.`);
      }
      if (!known) this.#series++;
      this.#samples[focus] ??= {};
      // The monitor knows its metrics' precision, and has rounded them.
      if (Number.isFinite(value)) this.#samples[focus][metric] = fromMonitor ? value : Number(rounded(metric, value));
    }
  }

  addEvent(event: JobEvent): void {
    if (this.#events.length >= LIMITS.eventsPerFrame - 1) {
      throw new Refusal('too-large', `A job may have ${LIMITS.eventsPerFrame - 1} events a second. Send fewer.`);
    }
    this.#events.push(event);
  }

  /** The starter's own news is never refused. In a full frame it takes the place of the oldest event. */
  addOwnEvent(event: JobEvent): void {
    this.#events = [...this.#events, event].slice(1 - LIMITS.eventsPerFrame);
  }

  /** The frames that were lost may have held the only copy of a part of the status. */
  noteDamage(): void {
    this.#sent.clear();
    this.addOwnEvent({ kind: 'damaged', text: "The job's spool was damaged before this point, and frames were lost." });
  }

  /** Past the rate that frames carry, the newest output is kept. */
  addOutput(text: string): void {
    const overflows = () => this.#output.length + text.length - LIMITS.outputCharsPerFrame;
    if (overflows() > 0 && this.#outputFrames++ < OUTPUT_FRAMES_PER_SECOND) this.#write({});
    const excess = Math.max(0, overflows());
    this.#skippedChars += excess;
    this.#output = (this.#output + text).slice(excess);
  }

  /** The frame of this second, or with `end`, the last one. */
  cut(atSeconds: number, end?: Frame['end']): void {
    const [samples, spans, events] = [this.#samples, this.#spans, this.#events];
    this.#spans = undefined;
    [this.#samples, this.#events, this.#series, this.#outputFrames] = [{}, [], 0, 0];
    if (this.#lostFrames > 0) {
      events.push({ kind: 'spool-full', text: `${this.#lostFrames} frames were dropped: the spool was full.` });
    }
    if (this.#write({ atSeconds, samples, spans, ...(events.length > 0 && { events }), ...(end && { end }) })) {
      this.#lostFrames = 0;
    }
    this.#ended ||= end !== undefined;
  }

  #set(part: string, value: unknown): void {
    const text = once(() => JSON.stringify(value, part === 'processes' ? undefined : rounded));
    this.#status.set(part, text);
    if (!URGENT_PARTS.includes(part) || this.#sent.get(part) === text()) return;
    this.#soon ??= setTimeout(() => this.#write({}), 25);
  }

  #write({ samples, ...parts }: Partial<Frame>): boolean {
    clearTimeout(this.#soon);
    this.#soon = undefined;
    if (this.#ended) return false;
    const withLists = parts.end || this.#sink.hasRoom() || this.#seq < 5 || this.#seq % FRAMES_PER_LIST === 0;
    // A server that was killed may have kept older lists than it acknowledged.
    if (parts.end || this.#seq % FRAMES_PER_LIST === 0) for (const list of LISTS) this.#sent.delete(list);
    const status: string[] = [];
    // The last frame may be all that is saved of a stretch.
    if (parts.end) this.#sent.delete('totals');
    for (const [part, textOf] of this.#status) {
      const text = withLists || !LISTS.includes(part) ? textOf() : undefined;
      if (text === undefined || text === this.#sent.get(part)) continue;
      this.#sent.set(part, text);
      status.push(`"${part}":${text}`);
    }
    const skipped = this.#skippedChars > 0 ? `\n[${this.#skippedChars} characters came too fast to keep]\n` : '';
    const output = skipped + this.#output;
    [this.#output, this.#skippedChars] = ['', 0];
    const frame = { seq: ++this.#seq, atSeconds: this.#sink.nowSeconds(), ...(output && { output }), ...parts };
    // A replacer makes `stringify` several times slower, so the bulk is written without one.
    const bulk = `"status":{${status.join()}}${samples ? `,"samples":${JSON.stringify(samples)}` : ''}`;
    if (this.#sink.write(`${JSON.stringify(frame, rounded).slice(0, -1)},${bulk}}`, parts.end !== undefined))
      return true;
    this.#lostFrames++;
    this.#sent.clear();
    return false;
  }
}
