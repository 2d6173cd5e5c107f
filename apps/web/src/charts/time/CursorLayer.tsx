import { clamp } from '@mantine/hooks';
import { type CSSProperties, type KeyboardEvent, type PointerEvent, useEffect } from 'react';
import { formatMoment } from '../../ui/time.ts';
import { PLOT_MARGINS, type Plot } from './chartOption.ts';
import { clearCursor, useCursor } from './cursor.ts';
import { describeMoment, Tooltip } from './Readouts.tsx';
import { halve, momentOf, type Span, shareOf, spanBetween, stretch } from './span.ts';
import styles from './time.module.css';

/** A shorter drag, as a share of the plot, is a click. */
const LEAST_DRAG = 0.015;

interface Props {
  plot: Plot;
  onZoom?: (span?: Span) => void;
  /** For a drawing that writes the values at the cursor itself. */
  withoutTooltip?: boolean;
  /** For the bands of the findings, which have margins of their own and need no marks under them. */
  bandMargins?: CSSProperties;
}

/** Lies over a chart's plot: shows the shared cursor and the findings, and takes the pointer and the keys. */
export function CursorLayer({ plot, onZoom, bandMargins, withoutTooltip }: Props) {
  const { span, spec, marks, bucketSeconds, formatTime = formatMoment } = plot;
  const { seconds, chart, anchorSeconds } = useCursor();
  const moveTo = (moment: number) => useCursor.setState({ seconds: moment, chart: spec.title });
  useEffect(() => clearCursor, []);

  function pointed({ currentTarget, clientX }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return momentOf(span, (clientX - left) / width);
  }

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    useCursor.setState({ seconds: pointed(event), anchorSeconds: onZoom ? pointed(event) : null, chart: spec.title });
  }

  function onPointerUp(event: PointerEvent) {
    const [start, end] = [useCursor.getState().anchorSeconds, pointed(event)];
    useCursor.setState({ anchorSeconds: null });
    if (start !== null && Math.abs(shareOf(span, end) - shareOf(span, start)) > LEAST_DRAG) {
      onZoom?.(spanBetween(start, end));
    }
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const now = seconds ?? span.toSeconds;
    const stride = bucketSeconds * (event.shiftKey ? 10 : 1);
    const step = (direction: number) =>
      moveTo(clamp(Math.round(now) + direction * stride, span.fromSeconds, span.toSeconds));
    const keys: Record<string, () => void> = {
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      Home: () => moveTo(span.fromSeconds),
      End: () => moveTo(span.toSeconds),
      '+': () => onZoom?.(halve(span, now)),
      '-': () => onZoom?.(),
      Escape: clearCursor,
    };
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  const faults = bandMargins ? [] : marks.findings.filter(({ severity }) => severity !== 'info');
  const mine = seconds !== null && chart === spec.title;
  return (
    <div
      className={styles.cursorLayer}
      style={bandMargins ?? PLOT_MARGINS}
      role="slider"
      tabIndex={0}
      aria-label={`Time in ${spec.title}.${onZoom ? ' Plus zooms in, minus zooms out.' : ''}`}
      aria-valuemin={span.fromSeconds}
      aria-valuemax={span.toSeconds}
      aria-valuenow={seconds ?? span.toSeconds}
      aria-valuetext={mine ? describeMoment(plot, seconds) : formatTime(seconds ?? span.toSeconds)}
      onPointerMove={(event) => moveTo(pointed(event))}
      onPointerDown={onPointerDown}
      onPointerUp={onPointerUp}
      // A finger leaves as soon as it lifts, and its reading should stay.
      onPointerLeave={(event) => event.pointerType !== 'touch' && clearCursor()}
      onPointerCancel={clearCursor}
      onBlur={() => mine && clearCursor()}
      onDoubleClick={() => onZoom?.()}
      onKeyDown={onKeyDown}
    >
      {faults.map(({ label, severity, fromSeconds, toSeconds }, index) => (
        <span
          key={label + index}
          className={styles.finding}
          data-tone={severity}
          style={stretch(span, fromSeconds, toSeconds)}
        />
      ))}
      {seconds !== null && <span className={styles.cursor} style={stretch(span, anchorSeconds ?? seconds, seconds)} />}
      {mine && anchorSeconds === null && !withoutTooltip && <Tooltip plot={plot} seconds={seconds} />}
    </div>
  );
}
