import { isActive, isCountKnob, type Job } from '@scansion/protocol';
import { Swatch } from '../../ui/Meter.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { PipedStage } from './PipedStage.tsx';
import styles from './Pipeline.module.css';
import { Stage } from './Stage.tsx';

/** Each stage is a watched topic, and a connection has 32. */
const MOST_STAGES = 20;

export function Pipeline({ job }: { job: Job }) {
  // Only a skeleton's stages have workers to count and queues to fill, and they come with knobs.
  const piped = !job.knobs.some(isCountKnob);
  const Step = piped ? PipedStage : Stage;
  const key = (
    <>
      {!isActive(job) && <span>Averages of the run</span>}
      <span className={styles.key}>
        <span>
          <Swatch colour="state-running" /> Busy
        </span>
        <span>
          <Swatch colour="state-sync" /> Blocked by the next stage
        </span>
        <span>
          <Swatch colour="state-idle" /> {piped ? 'Waiting for input' : 'Idle'}
        </span>
      </span>
    </>
  );
  return (
    <Panel title="Pipeline" aside={key}>
      <ol className={styles.stages} data-piped={piped}>
        {job.stages.slice(0, MOST_STAGES).map((stage) => (
          <Step key={stage} job={job} stage={stage} />
        ))}
      </ol>
      {job.stages.length > MOST_STAGES && <Quiet>Not drawn: {job.stages.slice(MOST_STAGES).join(', ')}.</Quiet>}
    </Panel>
  );
}
