// One segment of a job's record, with a cursor that only moves forward. It restores a job as a restart does.
import { JobAnalysis, type Policy, REPLAY_SECONDS, type SampleFrame } from '@scansion/analysis';
import { wallSecondsOf } from '../jobs/outcome.ts';
import { applyFrame, type FrameChanges, observationOf, SERVER_KEY } from '../jobs/recording.ts';
import { type Snapshot, takeSnapshot } from '../jobs/snapshot.ts';
import type { Reader } from '../store/database.ts';
import { restoreJob } from '../store/read-jobs.ts';
import { type FrameRow, frameKeyOf, type PackedSamples, readPackedSamples } from '../store/read-recording.ts';
import type { Segment } from '../store/read-segment.ts';
import type { JobHead, JobRecord, Starter } from '../store/records.ts';
import { takingTurns } from '../turns.ts';

export class Reel {
  readonly segment: Segment;
  readonly #record: JobRecord;
  readonly #analysis: JobAnalysis;
  readonly #samples: Map<string, PackedSamples>;
  /** When each starter's lists were last kept, and the starters whose lists have changed since. */
  readonly #listedSeconds: Map<Starter, number>;
  readonly #behind = new Set<Starter>();
  #nextFrame = 0;
  #atSeconds: number;

  private constructor(segment: Segment, record: JobRecord, analysis: JobAnalysis, samples: Map<string, PackedSamples>) {
    this.segment = segment;
    this.#record = record;
    this.#analysis = analysis;
    this.#samples = samples;
    this.#listedSeconds = new Map(record.starters.map((starter) => [starter, starter.atSeconds]));
    this.#atSeconds = segment.fromSeconds;
  }

  static async load(reader: Reader, head: JobHead, segment: Segment, policy: Policy): Promise<Reel> {
    const { frames, checkpoint, untilSeconds } = segment;
    const { record, analysis } = await restoreJob(reader, head, checkpoint.state);
    // A starter that was out of touch delivers frames from long before.
    const fromSeconds = frames.reduce((earliest, frame) => Math.min(earliest, frame.atSeconds), wallSecondsOf(record));
    const samples = await readPackedSamples(reader, head.key, [
      fromSeconds - REPLAY_SECONDS,
      Math.max(untilSeconds, segment.fromSeconds),
    ]);
    const toCome = new Set(frames.map(frameKeyOf));
    const recent: SampleFrame[] = [];
    const giveWay = takingTurns();
    for (const [key, { starterKey, atSeconds, unpack }] of samples) {
      if (toCome.has(key)) continue;
      samples.delete(key);
      const starter = record.starters[starterKey];
      if (!starter || atSeconds > starter.atSeconds) continue;
      recent.push({ starter: starter.identity.starter, host: starter.identity.host, atSeconds, samples: unpack() });
      await giveWay();
    }
    return new Reel(segment, record, new JobAnalysis(policy, analysis, recent), samples);
  }

  canReach(jobKey: number, atSeconds: number): boolean {
    return jobKey === this.#record.key && this.#atSeconds <= atSeconds && atSeconds < this.segment.untilSeconds;
  }

  /** Takes in the frames that came before the first one of a later time. */
  async windTo(atSeconds: number): Promise<Snapshot> {
    this.#atSeconds = atSeconds;
    const giveWay = takingTurns();
    for (;;) {
      const frame = this.segment.frames[this.#nextFrame];
      if (!frame || frame.atSeconds > atSeconds) return takeSnapshot(this.#record, this.#analysis);
      this.#nextFrame++;
      // What the server did, the next checkpoint holds.
      if (frame.starterKey !== SERVER_KEY) this.#accept(frame);
      await giveWay();
    }
  }

  /** The time of the oldest list that is out of date, if any is. */
  get listsAtSeconds(): number | null {
    const times = [...this.#behind].map((starter) => this.#listedSeconds.get(starter) ?? 0);
    return times.length > 0 ? Math.min(...times) : null;
  }

  #accept(frame: FrameRow): void {
    const { starterKey, atSeconds, changes } = frame;
    const starter = this.#record.starters[starterKey];
    if (!starter) throw new Error(`Job ${this.#record.id} has a frame from a starter that its checkpoint lacks`);
    const { events, end, listsSkipped, ...status }: FrameChanges = JSON.parse(changes ?? '{}');
    if (listsSkipped) this.#behind.add(starter);
    else {
      this.#behind.delete(starter);
      this.#listedSeconds.set(starter, atSeconds);
    }
    applyFrame(this.#record, starter, atSeconds, { status, events, end });
    this.#analysis.observe(observationOf(starter, atSeconds, events, this.#samples.get(frameKeyOf(frame))?.unpack()));
  }
}
