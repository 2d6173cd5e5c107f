import { FARM_FOCUS, formatBriefSeconds, type Job } from '@scansion/protocol';
import { Meter } from '../../ui/Meter.tsx';
import { Panel } from '../../ui/Panel.tsx';
import styles from './Progress.module.css';
import { secondsLeft } from './readings.ts';
import { useReadings } from './useReadings.ts';

const RATE_SECONDS = 8;

const whole = (count: number) => Math.round(count).toLocaleString('en');

/** For a running job that knows how many tasks it has. */
export function Progress({ job }: { job: Job }) {
  const farm = useReadings(job, FARM_FOCUS);
  const [done, total] = [farm.latest('farm.doneTasks'), farm.latest('farm.totalTasks')];
  if (done === undefined || !total) return null;
  // The rate from before a knob was turned says nothing of the time that is left.
  const sinceChangeSeconds = farm.atSeconds - Math.max(0, ...job.actions.map(({ atSeconds }) => atSeconds));
  const rate = farm.mean('farm.tasksPerSecond', Math.min(RATE_SECONDS, Math.max(2, sinceChangeSeconds - 1)));
  const left = done < total && !job.paused && !job.stopped ? secondsLeft(total - done, rate) : undefined;
  const share = Math.min(1, done / total);
  const unit = job.pattern === 'divide-and-conquer' ? 'solved' : 'tasks';
  return (
    <Panel title="Progress" aside={`${whole(done)} of ${whole(total)} ${unit}`}>
      <p className={styles.figures}>
        <b>{Math.floor(share * 100)}%</b>
        {left !== undefined && (
          <span>
            about <b>{formatBriefSeconds(left)}</b> left
          </span>
        )}
      </p>
      <Meter share={share} colour="series-first" />
    </Panel>
  );
}
