import { format, formatCount, isActive, type Job, patternFocus, stillHolds } from '@scansion/protocol';
import { IconArrowNarrowRight } from '@tabler/icons-react';
import { FocusButton } from '../../ui/FocusButton.tsx';
import { cssColour } from '../../ui/palette.ts';
import { Tag, TONE_ICONS } from '../../ui/Tag.tsx';
import styles from './Pipeline.module.css';
import { useReadings } from './useReadings.ts';

const RECENT_SECONDS = 3;
const QUEUE_CELLS = [1, 2, 4, 8, 16];
/** More lanes than this would be too thin to tell apart, so each then stands for several workers. */
const MOST_LANES = 8;

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

function Queue({ tasks }: { tasks: number | undefined }) {
  return (
    <div className={styles.queue}>
      <span className={styles.cells} aria-hidden>
        {QUEUE_CELLS.toReversed().map((least) => (
          <i key={least} data-full={Math.round(tasks ?? 0) >= least} />
        ))}
      </span>
      <span>
        <b>{tasks === undefined ? '–' : compact.format(Math.round(tasks))}</b> queued
      </span>
      <IconArrowNarrowRight size={20} aria-hidden />
    </div>
  );
}

/** A lane for each worker. Only the stage's sum is measured, so the lanes fill from the top. */
function Lanes({ workers, busy, blocked }: { workers: number; busy: number; blocked: number }) {
  const count = Math.min(MOST_LANES, Math.max(1, workers));
  const percent = (share: number, lane: number) => Math.round(Math.min(1, Math.max(0, share * count - lane)) * 100);
  return (
    <div className={styles.lanes} aria-hidden>
      {Array.from({ length: count }, (_, lane) => {
        const [busyEnd, blockedEnd] = [percent(busy, lane), percent(busy + blocked, lane)];
        return (
          <span key={lane} className={styles.lane}>
            <i style={{ width: `${busyEnd}%`, background: cssColour('state-running') }} />
            <i style={{ width: `${blockedEnd - busyEnd}%`, background: cssColour('state-sync') }} />
          </span>
        );
      })}
    </div>
  );
}

/** A stage, with the queue that feeds it. */
export function Stage({ job, stage }: { job: Job; stage: string }) {
  const focus = patternFocus(stage);
  const live = isActive(job);
  const readings = useReadings(job, focus);
  const overSeconds = live ? RECENT_SECONDS : Number.POSITIVE_INFINITY;
  const meanWorkers = readings.mean('farm.workers', overSeconds);
  const shareOf = (metric: 'farm.busyWorkers' | 'farm.blockedWorkers') => {
    const mean = readings.mean(metric, overSeconds);
    return mean === undefined || !meanWorkers ? undefined : Math.min(1, mean / meanWorkers);
  };
  const [busy, blocked] = [shareOf('farm.busyWorkers'), shareOf('farm.blockedWorkers')];
  const workers = live ? readings.latest('farm.workers') : meanWorkers;
  const isSlow = job.findings.some(
    (finding) => finding.id === 'slow-stage' && finding.focus === focus && (stillHolds(finding) || !live),
  );
  return (
    <li className={styles.step} aria-label={stage}>
      <Queue tasks={readings.mean('farm.queuedTasks', live ? 1 : overSeconds)} />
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
        <Lanes workers={Math.round(workers ?? 1)} busy={busy ?? 0} blocked={blocked ?? 0} />
        <dl>
          <div>
            <dt>Busy</dt>
            <dd>{format(busy, 'share')}</dd>
          </div>
          <div>
            <dt>Blocked</dt>
            <dd>{format(blocked, 'share')}</dd>
          </div>
        </dl>
        <p>
          <span>{workers === undefined ? 'No report' : formatCount(workers, 'worker')}</span>
          <span>{format(readings.mean('farm.tasksPerSecond', overSeconds), 'tasks/s')}</span>
        </p>
      </div>
    </li>
  );
}
