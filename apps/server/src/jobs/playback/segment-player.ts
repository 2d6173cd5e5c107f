// One segment of a job's sample log, with a cursor that only moves forward. A restart replays each running job's last one.
import type { JobAnalysis, Policy } from '@scansion/analysis';
import type { Entry } from '../../samples/entries.ts';
import { seriesOf } from '../../samples/read-log.ts';
import { nameSamples, type SampleLog } from '../../samples/sample-log.ts';
import { restoreJob, type Series } from '../../store/read-jobs.ts';
import type { JobHead, JobRecord, Starter } from '../../store/records.ts';
import { SERVER_KEY } from '../../store/records.ts';
import type { Reader } from '../../store/transaction.ts';
import { takingTurns } from '../../turns.ts';
import { wallSecondsOf } from '../outcome.ts';
import { applyFrame, type FrameChanges, observationOf } from '../recording.ts';
import { restoreAnalysis } from './restore.ts';
import type { Segment } from './segment.ts';

export class SegmentPlayer {
  readonly segment: Segment;
  readonly record: JobRecord;
  readonly analysis: JobAnalysis;
  readonly #series: readonly Series[];
  /** When each starter's lists were last kept, and the starters whose lists have changed since. */
  readonly #listedSeconds: Map<Starter, number>;
  readonly #behind = new Set<Starter>();
  #next = 0;
  #atSeconds: number;

  private constructor(segment: Segment, record: JobRecord, analysis: JobAnalysis, series: readonly Series[]) {
    this.segment = segment;
    this.record = record;
    this.analysis = analysis;
    this.#series = series;
    this.#listedSeconds = new Map(record.starters.map((starter) => [starter, starter.atSeconds]));
    this.#atSeconds = segment.fromSeconds;
  }

  static async load(
    reader: Reader,
    head: JobHead,
    sampleLog: SampleLog,
    segment: Segment,
    policy: Policy,
  ): Promise<SegmentPlayer> {
    const stored = await restoreJob(reader, head, segment.checkpoint.state);
    const { record } = stored;
    // A starter that was out of touch delivers frames from long before.
    const fromSeconds = segment.entries.reduce(
      (least, entry) => Math.min(least, entry.atSeconds),
      wallSecondsOf(record),
    );
    const series = await seriesOf(reader, sampleLog);
    const analysis = await restoreAnalysis(reader, { ...sampleLog, series }, stored, segment, fromSeconds, policy);
    return new SegmentPlayer({ ...segment, earlier: [] }, record, analysis, series);
  }

  canReach(jobKey: number, atSeconds: number): boolean {
    return jobKey === this.record.key && this.#atSeconds <= atSeconds && atSeconds < this.segment.untilSeconds;
  }

  /** Takes in the frames that came before the first one of a later time. */
  async advanceTo(atSeconds: number): Promise<void> {
    this.#atSeconds = atSeconds;
    const giveWay = takingTurns();
    for (;;) {
      const entry = this.segment.entries[this.#next];
      if (!entry || entry.atSeconds > atSeconds) return;
      this.#next++;
      // What the server did, the next checkpoint holds.
      if (entry.starterKey !== SERVER_KEY) this.#accept(entry);
      await giveWay();
    }
  }

  /** The time of the oldest list that is out of date, if any is. */
  get listsAtSeconds(): number | null {
    const times = [...this.#behind].map((starter) => this.#listedSeconds.get(starter) ?? 0);
    return times.length > 0 ? Math.min(...times) : null;
  }

  #accept({ starterKey, seq, atSeconds, changes, samples }: Entry): void {
    const starter = this.record.starters[starterKey];
    if (!starter) throw new Error(`Job ${this.record.id} has a frame from a starter that its checkpoint lacks`);
    const { events, end, listsSkipped, outputChars = 0, ...status }: FrameChanges = JSON.parse(changes ?? '{}');
    if (listsSkipped) this.#behind.add(starter);
    else {
      this.#behind.delete(starter);
      this.#listedSeconds.set(starter, atSeconds);
    }
    starter.lastSeq = seq;
    this.record.outputChars += outputChars;
    applyFrame(this.record, starter, atSeconds, { status, events, end });
    this.analysis.observe(
      observationOf(starter, atSeconds, events, samples ? nameSamples(samples, this.#series) : undefined),
    );
  }
}
