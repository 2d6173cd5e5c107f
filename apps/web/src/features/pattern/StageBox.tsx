import { format, isActive, type Job, patternFocus, stillHolds } from '@scansion/protocol';
import type { ReactNode } from 'react';
import { FocusButton } from '../../ui/FocusButton.tsx';
import { cssColour } from '../../ui/palette.ts';
import { Tag, TONE_ICONS } from '../../ui/Tag.tsx';
import { Term } from '../../ui/Term.tsx';
import styles from './Pipeline.module.css';
import type { Readings } from './readings.ts';

const RECENT_SECONDS = 3;
/** More lanes than this would be too thin to tell apart, so each then stands for several workers. */
const MOST_LANES = 8;

/** What a stage's figures are the means of. */
export function averagingSeconds(job: Job): number {
  return isActive(job) ? RECENT_SECONDS : Number.POSITIVE_INFINITY;
}

export function workersOf(job: Job, readings: Readings): number | undefined {
  return isActive(job) ? readings.latest('farm.workers') : readings.mean('farm.workers', averagingSeconds(job));
}

/** A lane for each worker. Only the stage's sum is measured, so the lanes fill from the top. */
function Lanes({ workers, busy, blocked }: { workers: number; busy: number; blocked: number | undefined }) {
  const count = Math.min(MOST_LANES, Math.max(1, workers));
  const percent = (share: number, lane: number) => Math.round(Math.min(1, Math.max(0, share * count - lane)) * 100);
  const rest = blocked === undefined ? 'state-other' : 'state-sync';
  return (
    <div className={styles.lanes} aria-hidden>
      {Array.from({ length: count }, (_, lane) => {
        const [busyEnd, blockedEnd] = [percent(busy, lane), percent(blocked === undefined ? 1 : busy + blocked, lane)];
        return (
          <span key={lane} className={styles.lane}>
            <i style={{ width: `${busyEnd}%`, background: cssColour('state-running') }} />
            <i style={{ width: `${blockedEnd - busyEnd}%`, background: cssColour(rest) }} />
          </span>
        );
      })}
    </div>
  );
}

interface Props {
  job: Job;
  stage: string;
  readings: Readings;
  /** Its last line. */
  children: ReactNode;
}

export function StageBox({ job, stage, readings, children }: Props) {
  const focus = patternFocus(stage);
  const live = isActive(job);
  const overSeconds = averagingSeconds(job);
  const workers = workersOf(job, readings);
  const meanWorkers = readings.mean('farm.workers', overSeconds);
  const shareOf = (metric: 'farm.busyWorkers' | 'farm.blockedWorkers') => {
    const mean = readings.mean(metric, overSeconds);
    return mean === undefined || !meanWorkers || workers === 0 ? undefined : Math.min(1, mean / meanWorkers);
  };
  const [busy, blocked] = [shareOf('farm.busyWorkers'), shareOf('farm.blockedWorkers')];
  // A stage that is measured as a process has no figure for its sleep where the kernel does not tell of it.
  const isUntold = blocked === undefined && readings.mean('threads.count', overSeconds) !== undefined;
  const isSlow = job.findings.some(
    (finding) => finding.id === 'slow-stage' && finding.focus === focus && (stillHolds(finding) || !live),
  );
  return (
    <div className={styles.stage} data-slow={isSlow}>
      <div className={styles.title}>
        <h3>
          <FocusButton focus={focus}>{stage}</FocusButton>
        </h3>
        {isSlow && (
          <Tag tone="warning" icon={TONE_ICONS.warning}>
            Slow
          </Tag>
        )}
      </div>
      <Lanes workers={Math.round(workers ?? 1)} busy={busy ?? 0} blocked={isUntold ? undefined : (blocked ?? 0)} />
      <dl>
        <div>
          <dt>
            <Term name="Busy" />
          </dt>
          <dd>{format(busy, 'share')}</dd>
        </div>
        <div>
          <dt>
            <Term name="Blocked" />
          </dt>
          <dd>{format(blocked, 'share')}</dd>
        </div>
      </dl>
      <p>{children}</p>
    </div>
  );
}
