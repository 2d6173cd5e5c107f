// A chart's values as text: at the cursor, or else the latest or the mean.
import { type Bucket, format, METRICS, type Unit } from '@scansion/protocol';
import { Fragment } from 'react';
import { Swatch } from '../../ui/Meter.tsx';
import { formatMoment } from '../../ui/time.ts';
import type { Plot } from './chartOption.ts';
import { useCursor } from './cursor.ts';
import { marksAt } from './marks.ts';
import { shareOf } from './span.ts';
import styles from './time.module.css';
import { averageOf, bucketAt, type Trace } from './traces.ts';

function TraceName({ trace: { colour, shape, label } }: { trace: Trace }) {
  return (
    <>
      <Swatch colour={colour} dashed={shape === 'limit' || shape === 'dashed'} />
      {label}
    </>
  );
}

function withRange(bucket: Bucket | undefined, unit: Unit): string {
  if (!bucket) return 'no data';
  const [min, mean, max] = bucket.slice(1).map((value) => format(value, unit));
  return min === max ? `${mean}` : `${mean} (${min} to ${max})`;
}

export function describeMoment(plot: Plot, seconds: number): string {
  const { traces, bucketSeconds, spec, marks, formatTime = formatMoment } = plot;
  const values = traces.map(
    ({ label, buckets }) => `${label} ${withRange(bucketAt(buckets, seconds, bucketSeconds), spec.unit)}`,
  );
  // The bands of the findings have no values.
  const words = values.length > 0 ? values : marksAt(marks, seconds, 0);
  return `${formatTime(seconds)}: ${words.join(', ') || 'nothing'}`;
}

export function Legend({ plot: { traces, spec, bucketSeconds, resting } }: { plot: Plot }) {
  const latest = Math.max(...traces.map(({ buckets }) => buckets.at(-1)?.[0] ?? 0));
  const seconds = useCursor((cursor) => cursor.seconds);
  const valueIn = (trace: Trace) => {
    const { buckets } = trace;
    if (seconds !== null || resting === 'latest') return bucketAt(buckets, seconds ?? latest, bucketSeconds)?.[2];
    if (resting === 'own-latest') return buckets.at(-1)?.[2];
    return averageOf(trace);
  };
  return (
    <dl className={styles.legend}>
      {traces.map((trace) => (
        <div key={trace.label}>
          <dt>
            <TraceName trace={trace} />
          </dt>
          {/* The caption beside the title has the unit. */}
          <dd>{format(valueIn(trace), spec.caption ? 'count' : spec.unit)}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Tooltip({ plot, seconds }: { plot: Plot; seconds: number }) {
  const { traces, spec, span, marks, bucketSeconds, formatTime = formatMoment } = plot;
  const share = shareOf(span, seconds);
  const reachSeconds = Math.max(bucketSeconds / 2, (span.toSeconds - span.fromSeconds) / 80);
  const valueIn = (buckets: Bucket[]) => withRange(bucketAt(buckets, seconds, bucketSeconds), spec.unit);
  return (
    // It keeps to the side that the cursor is not on, where it can neither hide the moment nor leave the screen.
    <div className={styles.tooltip} style={share > 0.5 ? { left: -48 } : { right: 0 }} data-testid="chart-tooltip">
      <strong>{formatTime(seconds)}</strong>
      {traces.map((trace) => (
        <Fragment key={trace.label}>
          <div>
            <TraceName trace={trace} />
            <b>{valueIn(trace.buckets)}</b>
          </div>
          {trace.parts.map(({ metric, buckets }) => (
            <div key={metric} className={styles.part}>
              {METRICS[metric].label}
              <span>{valueIn(buckets)}</span>
            </div>
          ))}
        </Fragment>
      ))}
      {marksAt(marks, seconds, reachSeconds).map((label) => (
        <em key={label}>{label}</em>
      ))}
    </div>
  );
}
