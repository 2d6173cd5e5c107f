import { format, formatCount, isActive, type Job, patternFocus } from '@scansion/protocol';
import { IconArrowNarrowRight } from '@tabler/icons-react';
import styles from './Pipeline.module.css';
import { averagingSeconds, StageBox, workersOf } from './StageBox.tsx';
import { useReadings } from './useReadings.ts';

const QUEUE_CELLS = [1, 2, 4, 8, 16];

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

/** A stage, with the queue that feeds it. */
export function Stage({ job, stage }: { job: Job; stage: string }) {
  const readings = useReadings(job, patternFocus(stage));
  const overSeconds = averagingSeconds(job);
  const workers = workersOf(job, readings);
  return (
    <li className={styles.step} aria-label={stage}>
      <Queue tasks={readings.mean('farm.queuedTasks', isActive(job) ? 1 : overSeconds)} />
      <StageBox job={job} stage={stage} readings={readings}>
        <span>{workers === undefined ? 'No report' : formatCount(workers, 'worker')}</span>
        <span>{format(readings.mean('farm.tasksPerSecond', overSeconds), 'tasks/s')}</span>
      </StageBox>
    </li>
  );
}
