import { isActive, type Job } from '@scansion/protocol';
import { Swatch } from '../../ui/Meter.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import styles from './Pipeline.module.css';
import { Stage } from './Stage.tsx';

/** Each stage is a watched topic, and a connection has 32. */
const MOST_STAGES = 24;

export function Pipeline({ job }: { job: Job }) {
  const key = (
    <>
      {!isActive(job) && <span>Averages of the run</span>}
      <span className={styles.key}>
        <Swatch colour="state-running" /> Busy
        <Swatch colour="state-sync" /> Blocked by the next stage
        <Swatch colour="state-idle" /> Idle
      </span>
    </>
  );
  return (
    <Panel title="Pipeline" aside={key}>
      <ol className={styles.stages}>
        {job.stages.slice(0, MOST_STAGES).map((stage) => (
          <Stage key={stage} job={job} stage={stage} />
        ))}
      </ol>
      {job.stages.length > MOST_STAGES && <Quiet>Not drawn: {job.stages.slice(MOST_STAGES).join(', ')}.</Quiet>}
    </Panel>
  );
}
