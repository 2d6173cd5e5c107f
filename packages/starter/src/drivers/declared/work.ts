// Turns the counters that a program reports of its own pattern into each second's metrics. It has no clock.
import {
  addTaskCounts,
  FARM_FOCUS,
  LaneLog,
  type MetricValues,
  patternFocus,
  shiftSpan,
  type TaskCount,
  type TaskSpan,
  type Work,
} from '@scansion/protocol';

const STAGE = 'work.stage.';
const MOST_REPORTERS = 64;
/** A program that has sent nothing for this many samples has died without saying so. */
const SILENT_SAMPLES = 3;
/** Keeps these apart from the numbers of recognised farms in the same job. */
const FIRST_GENERATION = 1_000_000;

type Counter = Exclude<keyof Work, 'run' | 'done' | 'spans'>;

function ratesBetween(from: Work, to: Work): MetricValues {
  const gain = (counter: Counter) => Math.max(0, (to[counter] ?? Number.NaN) - (from[counter] ?? 0));
  const [seconds, finished] = [gain('atSeconds'), gain('finished')];
  const ownSeconds = gain('taskSeconds') / finished;
  const values: MetricValues = {
    'farm.workers': to.workers,
    'farm.busyWorkers': gain('busySeconds') / seconds,
    'farm.tasksStarted': gain('started'),
    'farm.tasksPerSecond': finished / seconds,
    'farm.taskSeconds': ownSeconds + (gain('messageSeconds') || 0) / finished,
    'farm.taskDeviationSeconds': Math.sqrt(Math.max(0, gain('taskSquares') / finished - ownSeconds ** 2)),
    'farm.bytesPerSecond': gain('bytes') / seconds,
    'farm.itemsPerMessage': finished / gain('messages'),
    'farm.messageSeconds': gain('messageSeconds') / gain('messages'),
    'farm.masterShare': gain('masterSeconds') / seconds,
    'farm.blockedWorkers': gain('blockedSeconds') / seconds,
    'farm.queuedTasks': to.queued,
    'farm.doneTasks': to.finished,
    'farm.totalTasks': to.total,
  };
  // What was not reported, or had nothing to be divided by, is unknown.
  return Object.fromEntries(Object.entries(values).filter(([, value]) => Number.isFinite(value)));
}

export class DeclaredWork {
  /** A pipeline's last stage stands for the whole. */
  lastStage: string | undefined;
  readonly #reporters = new Map<string, { taken: Work; latest: Work; generation: number; silence: number }>();
  readonly #lanes = new LaneLog();
  /** What to add to the farm's clock to get ours. The report that was least delayed tells it best. */
  #clock = { run: '', offsetSeconds: Infinity };
  #generation = FIRST_GENERATION;
  /** The latest report of the farm, or of the pipeline's last stage, and the tasks of the runs before it. */
  #counted: { latest: Work; earlier: TaskCount | null } | undefined;

  /** Until its last report, a program may have done more than it has said. */
  get taskCount(): TaskCount | null {
    if (!this.#counted) return null;
    const { latest, earlier } = this.#counted;
    const own: TaskCount = { tasks: Math.round(latest.finished), precision: latest.done ? 'exact' : 'at-least' };
    return addTaskCounts(earlier ? [earlier, own] : [own]);
  }

  get isActive(): boolean {
    return [...this.#reporters.values()].some(({ latest }) => !latest.done);
  }

  report(attribute: string, work: Work, nowSeconds: number): void {
    if (attribute === 'work.farm') this.#logSpans(work, nowSeconds);
    if (attribute === 'work.farm' || attribute === STAGE + this.lastStage) {
      const isSameRun = this.#counted?.latest.run === work.run;
      this.#counted = { latest: work, earlier: isSameRun ? (this.#counted?.earlier ?? null) : this.taskCount };
    }
    const known = this.#reporters.get(attribute);
    if (known?.latest.run === work.run) known.latest = work;
    else if (known || this.#reporters.size < MOST_REPORTERS) {
      this.#reporters.set(attribute, { taken: work, latest: work, generation: ++this.#generation, silence: 0 });
    }
  }

  /** On the clock that `report` was given. */
  takeSpans(): TaskSpan[] {
    return this.#lanes.take(0);
  }

  /** The values since the last call, by focus. */
  *take(jobCores: number): Generator<[string, MetricValues]> {
    for (const [attribute, reporter] of this.#reporters) {
      const { taken, latest, generation } = reporter;
      const hasNews = latest.atSeconds > taken.atSeconds;
      reporter.taken = latest;
      reporter.silence = hasNews ? 0 : reporter.silence + 1;
      if (latest.done || reporter.silence >= SILENT_SAMPLES) this.#reporters.delete(attribute);
      if (!hasNews) continue;
      const values = { ...ratesBetween(taken, latest), 'farm.generation': generation };
      const stage = attribute.startsWith(STAGE) ? attribute.slice(STAGE.length) : undefined;
      if (stage !== undefined && patternFocus(stage) !== FARM_FOCUS) yield [patternFocus(stage), values];
      if (attribute === 'work.farm' || (stage && stage === this.lastStage)) {
        yield [FARM_FOCUS, { ...values, 'farm.cpuCores': jobCores }];
      }
    }
  }

  #logSpans({ run, atSeconds, spans = [] }: Work, nowSeconds: number): void {
    const known = run === this.#clock.run ? this.#clock.offsetSeconds : Infinity;
    this.#clock = { run, offsetSeconds: Math.min(known, nowSeconds - atSeconds) };
    for (const span of spans) this.#lanes.add(shiftSpan(span, this.#clock.offsetSeconds));
  }
}
