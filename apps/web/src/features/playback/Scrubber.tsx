import { type KeyboardEvent, memo } from 'react';
import { type Marks, marksAt } from '../../charts/time/marks.ts';
import { stretch } from '../../charts/time/span.ts';
import { formatMoment } from '../../ui/time.ts';
import styles from './playback.module.css';

const STRIDE_SECONDS = 10;

const MarkLayer = memo(function MarkLayer({ marks, lastSecond }: { marks: Marks; lastSecond: number }) {
  const span = { fromSeconds: 0, toSeconds: Math.max(1, lastSecond) };
  // Faults are laid over information.
  const findings = marks.findings.toSorted((a, b) => Number(a.severity !== 'info') - Number(b.severity !== 'info'));
  return (
    <div className={styles.marks} aria-hidden>
      {findings.map(({ label, severity, fromSeconds, toSeconds }, index) => (
        <span
          key={label + index}
          className={styles.finding}
          data-tone={severity === 'info' ? 'plain' : severity}
          style={stretch(span, fromSeconds, toSeconds)}
          title={`${label}, ${formatMoment(fromSeconds)} to ${formatMoment(toSeconds)}`}
        />
      ))}
      {marks.actions.map(({ label, atSeconds }, index) => (
        <span
          key={label + index}
          className={styles.action}
          style={{ left: stretch(span, atSeconds, atSeconds).left }}
          title={`${label} at ${formatMoment(atSeconds)}`}
        />
      ))}
    </div>
  );
});

interface Props {
  second: number;
  lastSecond: number;
  marks: Marks;
  onSeek(second: number): void;
  onToggle(): void;
}

/** The browser's own slider, which brings the arrows, Home, End, Page Up and Page Down. */
export function Scrubber({ second, lastSecond, marks, onSeek, onToggle }: Props) {
  function onKeyDown(event: KeyboardEvent) {
    const direction = event.shiftKey && { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction) onSeek(second + direction * STRIDE_SECONDS);
    else if (event.key === ' ') onToggle();
    else return;
    event.preventDefault();
  }
  const said = [`${formatMoment(second)} of ${formatMoment(lastSecond)}`, ...marksAt(marks, second, 0.5)];
  return (
    <div className={styles.scrubber}>
      <MarkLayer marks={marks} lastSecond={lastSecond} />
      <input
        type="range"
        aria-label="Moment of the job. Space plays and pauses."
        aria-valuetext={said.join(', ')}
        min={0}
        max={lastSecond}
        value={second}
        style={{ backgroundSize: `calc(8px + (100% - 16px) * ${second / Math.max(1, lastSecond)}) 6px, 100% 6px` }}
        onChange={(event) => onSeek(event.currentTarget.valueAsNumber)}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}
