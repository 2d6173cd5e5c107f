import { clamp, useElementSize } from '@mantine/hooks';
import type { ReplayedRule } from '@scansion/protocol';
import { type KeyboardEvent, type MouseEvent, memo, useState } from 'react';
import { timeTicks } from '../../../charts/ticks.ts';
import { momentOf, type Span, shareOf, stretch } from '../../../charts/time/span.ts';
import { briefKnobValue } from '../../../ui/knobValue.ts';
import { formatMoment } from '../../../ui/time.ts';
import { edgesOf, type ReplayedJob, readingAt, stretchAt } from './differences.ts';
import styles from './replay.module.css';

const TICK_PIXELS = 72;
const LONG_STEP_SECONDS = 10;

const Track = memo(function Track({ rule, side, toSeconds }: { rule: ReplayedRule; side: string; toSeconds: number }) {
  const span = { fromSeconds: 0, toSeconds };
  const silence = rule.samples === 0 ? 'does not run' : rule.noDataSamples === rule.samples ? 'no data' : 'never fires';
  return (
    <div className={styles.track} data-side={side}>
      {rule.stretches.length === 0 && <small>{silence}</small>}
      {rule.stretches.map((each, index) => (
        <i key={index} style={stretch(span, each.fromSeconds, each.toSeconds)}>
          <span>
            {each.proposal ? (
              <>
                <em>{each.proposal.knob} = </em>
                {briefKnobValue(each.proposal.knob, each.proposal.value)}
              </>
            ) : (
              <em>fires</em>
            )}
          </span>
        </i>
      ))}
    </div>
  );
});

interface Props {
  job: ReplayedJob;
  differences: Span[];
  /** The moment that is inspected, if it is this job's. */
  atSeconds: number | undefined;
  onPick: (job: string, seconds: number) => void;
}

/** One job's time, with the draft above the saved version. */
export function Strip({ job, differences, atSeconds, onPick }: Props) {
  const { ref, width } = useElementSize();
  const [pointed, setPointed] = useState<number>();
  const edges = edgesOf(job);
  const span = { fromSeconds: 0, toSeconds: Math.max(1, job.wallSeconds, edges.at(-1) ?? 0) };
  const now = Math.min(atSeconds ?? 0, span.toSeconds);
  const left = (seconds: number) => ({ left: `${100 * shareOf(span, seconds)}%` });

  function under({ clientX, currentTarget }: MouseEvent): number {
    const box = currentTarget.getBoundingClientRect();
    return Number(momentOf(span, (clientX - box.left) / box.width).toFixed(1));
  }
  function press(event: KeyboardEvent) {
    const step = event.shiftKey ? LONG_STEP_SECONDS : 1;
    const target = {
      ArrowLeft: now - step,
      ArrowRight: now + step,
      Home: 0,
      End: span.toSeconds,
      PageUp: edges.findLast((edge) => edge < now) ?? 0,
      PageDown: edges.find((edge) => edge > now) ?? span.toSeconds,
    }[event.key];
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    onPick(job.id, edges.includes(target) ? target : Number(clamp(target, 0, span.toSeconds).toFixed(3)));
  }

  const summary = pointed === undefined ? undefined : stretchAt(job.draft.stretches, pointed)?.summary;
  return (
    <div
      ref={ref}
      className={styles.strip}
      role="slider"
      tabIndex={0}
      aria-label={`Moment of ${job.name}`}
      aria-valuemin={0}
      aria-valuemax={span.toSeconds}
      aria-valuenow={now}
      aria-valuetext={readingAt(job, now)}
      onKeyDown={press}
      onClick={(event) => onPick(job.id, under(event))}
      onPointerMove={(event) => event.pointerType === 'mouse' && setPointed(under(event))}
      onPointerLeave={() => setPointed(undefined)}
    >
      <Track rule={job.draft} side="draft" toSeconds={span.toSeconds} />
      {job.saved && <Track rule={job.saved} side="saved" toSeconds={span.toSeconds} />}
      <div className={styles.axis}>
        {differences.map(({ fromSeconds, toSeconds }) => (
          <i key={fromSeconds} className={styles.difference} style={stretch(span, fromSeconds, toSeconds)} />
        ))}
        {timeTicks(0, span.toSeconds, Math.max(2, width / TICK_PIXELS)).map((seconds) => (
          <span key={seconds} style={left(seconds)}>
            {formatMoment(seconds)}
          </span>
        ))}
      </div>
      {atSeconds !== undefined && <b className={styles.cursor} style={left(now)} />}
      {pointed !== undefined && (
        <p className={styles.reading} style={{ ...left(pointed), translate: `${-100 * shareOf(span, pointed)}%` }}>
          {readingAt(job, pointed)}
          {summary && <small>{summary}</small>}
        </p>
      )}
    </div>
  );
}
