// A job's last minute, in plain SVG: a chart library's canvas would cost a wall more than all the rest of it.
import { type Action, format, isActive, type Job, type Throughput } from '@scansion/protocol';
import { useSeries } from '../../../live/useSeries.ts';
import { formatChange } from '../../../ui/knobValue.ts';
import { formatMoment } from '../../../ui/time.ts';
import styles from './pulse.module.css';
import { ceilingOf, type Point, runsOf, stepBefore } from './trace.ts';

const SPAN_SECONDS = { least: 20, live: 60, step: 10 };
/** Tasks finish whole, so a slow farm's count jumps about from one second to the next. */
const SMOOTHING_SECONDS = 3;
/** Below this, a job's CPU says less than its waits do. */
const ASLEEP_CORES = 0.05;

const MEASURES = [
  { title: 'Throughput', unit: 'tasks/s', metrics: ['farm.tasksPerSecond'] },
  { title: 'Throughput', unit: 'bytes/s', metrics: ['farm.bytesPerSecond'] },
  { title: 'Busy GPUs', unit: 'count', metrics: ['gpu.busyCards'], least: -1 },
  { title: 'CPU', unit: 'cores', metrics: ['cpu.cores'], least: ASLEEP_CORES },
  { title: 'Waiting', unit: 'threads', metrics: ['wait.sync', 'wait.io', 'cpu.waitingThreads'], least: ASLEEP_CORES },
  { title: 'CPU', unit: 'cores', metrics: ['cpu.cores'], least: -1 },
] as const;

function spanOf(job: Job, action: Action | undefined): [from: number, to: number] {
  const { wallSeconds } = job.totals;
  if (!isActive(job)) return [0, Math.max(1, Math.round(wallSeconds))];
  const to = Math.max(SPAN_SECONDS.least, Math.ceil((wallSeconds + 1) / SPAN_SECONDS.step) * SPAN_SECONDS.step);
  // A slow farm's trial may be longer than the usual span.
  const isRecent = action?.verdict === 'pending' || (action?.after?.toSeconds ?? 0) > to - SPAN_SECONDS.live;
  const trialFrom = isRecent ? action?.before?.fromSeconds : undefined;
  return [Math.max(0, Math.min(to - SPAN_SECONDS.live, trialFrom ?? Infinity)), to];
}

export function Pulse({ job, action }: { job: Job; action: Action | undefined }) {
  const [from, to] = spanOf(job, action);
  const buffer = useSeries({ kind: 'chart', job: job.id, fromSeconds: stepBefore(from) })?.buffer;
  const bucketsOf = (metrics: readonly string[]) => buffer?.sum(metrics).filter(([at]) => at >= from) ?? [];
  const known = MEASURES.filter((each) =>
    bucketsOf(each.metrics).some(([, , mean]) => mean > ('least' in each ? each.least : 0)),
  );
  const measure = known.find(({ unit }) => unit === action?.before?.unit) ?? known[0];
  if (!buffer || !measure) return <figure className={styles.pulse} />;

  const { bucketSeconds } = buffer;
  const runs = runsOf(bucketsOf(measure.metrics), bucketSeconds, Math.ceil(SMOOTHING_SECONDS / bucketSeconds));
  const levels = [action?.before, action?.after].filter(
    (level): level is Throughput => level?.unit === measure.unit && level.toSeconds > from,
  );
  const least = measure.unit === 'cores' || measure.unit === 'count' ? 1 : 0;
  const top = ceilingOf(Math.max(least, ...runs.flat().map(([, value]) => value), ...levels.map(({ value }) => value)));
  const x = (seconds: number) => Math.min(100, Math.max(0, ((seconds - from) / (to - from)) * 100));
  const y = (value: number) => 100 - (value / top) * 100;
  const lineOf = (run: Point[]) => run.map(([at, value]) => `${x(at).toFixed(2)},${y(value).toFixed(2)}`).join(' L');
  const areaOf = (run: Point[]) => `M${x(run[0]?.[0] ?? 0)},100 L${lineOf(run)} V100 Z`;
  const last = runs.at(-1)?.at(-1);
  const mark = action && action.atSeconds > from ? x(action.atSeconds) : undefined;

  return (
    <figure className={styles.pulse}>
      <figcaption>
        {measure.title}{' '}
        {isActive(job) ? <b>{format(last?.[1], measure.unit)}</b> : measure.unit !== 'count' && `in ${measure.unit}`}
      </figcaption>
      <div className={styles.plot}>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
          <path className={styles.area} d={runs.map(areaOf).join(' ')} />
          <path className={styles.line} d={runs.map((run) => `M${lineOf(run)}`).join(' ')} />
          {levels.map(({ value, fromSeconds, toSeconds }, index) => (
            <path key={index} className={styles.level} d={`M${x(fromSeconds)},${y(value)} H${x(toSeconds)}`} />
          ))}
        </svg>
        {last && isActive(job) && <i style={{ left: `${x(last[0])}%`, top: `${y(last[1])}%` }} />}
        {action && mark !== undefined && (
          <div className={styles.mark} style={{ left: `${mark}%` }} data-flipped={mark > 60 || undefined}>
            <span>{formatChange(action)}</span>
          </div>
        )}
      </div>
      <div className={styles.axis}>
        <span>{formatMoment(from)}</span>
        <span>{formatMoment(to)}</span>
      </div>
    </figure>
  );
}
