import { format, type Job, patternFocus } from '@scansion/protocol';
import { IconArrowNarrowRight } from '@tabler/icons-react';
import styles from './Pipeline.module.css';
import { averagingSeconds, StageBox, workersOf } from './StageBox.tsx';
import { useReadings } from './useReadings.ts';

/** A command of a shell pipeline, with what it writes. */
export function PipedStage({ job, stage }: { job: Job; stage: string }) {
  const readings = useReadings(job, patternFocus(stage));
  const overSeconds = averagingSeconds(job);
  const cores = readings.mean('cpu.cores', overSeconds);
  const hasEnded = workersOf(job, readings) === 0;
  return (
    <li className={styles.pipedStep} aria-label={stage}>
      <StageBox job={job} stage={stage} readings={readings}>
        {hasEnded ? 'Ended' : cores === undefined ? 'No report' : `Uses ${format(cores, 'cores')}`}
      </StageBox>
      <div className={styles.queue}>
        writes
        <b>{format(readings.mean('farm.bytesPerSecond', overSeconds), 'bytes/s')}</b>
        <IconArrowNarrowRight size={20} aria-hidden />
      </div>
    </li>
  );
}
