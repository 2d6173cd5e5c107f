import { useElementSize } from '@mantine/hooks';
import { type Finding, focusLabel, formatCount } from '@scansion/protocol';
import { timeTicks } from '../../charts/ticks.ts';
import { CursorLayer } from '../../charts/time/CursorLayer.tsx';
import type { Plot } from '../../charts/time/chartOption.ts';
import { type Span, shareOf, stretch } from '../../charts/time/span.ts';
import type { ChartSpec } from '../../charts/time/spec.ts';
import timeStyles from '../../charts/time/time.module.css';
import { TONE_ICONS } from '../../ui/Tag.tsx';
import { formatMoment } from '../../ui/time.ts';
import styles from './timeline.module.css';

const SPEC: ChartSpec = { title: 'When each finding held', unit: 'count', traces: [] };
const MARGINS = { left: 'var(--name-width)', right: 14, top: 0, bottom: 20 };
const MOST_BANDS = 8;
const TICK_PIXELS = 72;

function Band({ finding, axis: { span, marks } }: { finding: Finding; axis: Plot }) {
  const Shape = TONE_ICONS[finding.severity];
  const shown = marks.findings.filter(
    ({ id, focus, fromSeconds, toSeconds }) =>
      id === finding.id && focus === finding.focus && toSeconds > span.fromSeconds && fromSeconds < span.toSeconds,
  );
  return (
    <li data-tone={finding.severity}>
      <span className={styles.bandName} title={finding.summary}>
        <Shape size={13} stroke={2.4} aria-hidden />
        <b>{finding.id}</b> {focusLabel(finding.focus)}
      </span>
      <span className={styles.track}>
        {shown.map(({ fromSeconds, toSeconds }, index) => (
          <i key={index} style={stretch(span, fromSeconds, toSeconds)} />
        ))}
      </span>
    </li>
  );
}

interface Props {
  findings: Finding[];
  /** Any of the charts, for its span and marks. */
  axis: Plot;
  onZoom: (span?: Span) => void;
}

export function FindingBands({ findings, axis, onZoom }: Props) {
  const { ref, width } = useElementSize();
  const { span } = axis;
  return (
    <figure className={timeStyles.chart} aria-label={SPEC.title}>
      <figcaption>
        <h3>
          {SPEC.title}{' '}
          {findings.length > MOST_BANDS && (
            <small>{formatCount(findings.length - MOST_BANDS, 'more finding')} in the list below</small>
          )}
        </h3>
      </figcaption>
      <div className={styles.bands}>
        <ul>
          {findings.slice(0, MOST_BANDS).map((finding) => (
            <Band key={finding.id + finding.focus} finding={finding} axis={axis} />
          ))}
        </ul>
        <div ref={ref} className={styles.axis} aria-hidden>
          {timeTicks(span.fromSeconds, span.toSeconds, Math.max(2, width / TICK_PIXELS)).map((seconds) => (
            <span key={seconds} style={{ left: `${100 * shareOf(span, seconds)}%` }}>
              {formatMoment(seconds)}
            </span>
          ))}
        </div>
        <CursorLayer plot={{ ...axis, spec: SPEC, traces: [] }} onZoom={onZoom} bandMargins={MARGINS} />
      </div>
    </figure>
  );
}
