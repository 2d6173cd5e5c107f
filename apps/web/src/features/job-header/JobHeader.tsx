import { formatCommand, type Job } from '@scansion/protocol';
import { useCanOperate } from '../../api/identity.ts';
import { Notice } from '../../ui/Notice.tsx';
import { isUnwatched, StateTag } from '../../ui/StateTag.tsx';
import { Tag } from '../../ui/Tag.tsx';
import { Downloads } from './Downloads.tsx';
import { JobControls } from './JobControls.tsx';
import { JobLinks } from './JobLinks.tsx';
import styles from './job-header.module.css';

export function JobHeader({ job }: { job: Job }) {
  const canOperate = useCanOperate();
  const command = formatCommand(job.command);
  // A skeleton that was given no name is named for its pattern.
  const program = job.patternProgram === job.pattern ? null : job.patternProgram;
  return (
    <section className={styles.header} aria-label="Job">
      <div className={styles.identity}>
        <h1>{job.name}</h1>
        <StateTag job={job} />
        {job.exitCode !== null && job.exitCode !== 0 && <Tag tone="plain">exit code {job.exitCode}</Tag>}
        {job.pattern !== 'none' && <Tag tone="plain">{[program, job.pattern].join(' ').trim()}</Tag>}
        {job.slurm && <Tag tone="plain">Slurm {job.slurm.id}</Tag>}
        {job.attached && <Tag tone="plain">attached</Tag>}
        <code title={command}>{command}</code>
      </div>
      <JobLinks job={job}>
        <Downloads id={job.id} isDownsampled={job.foldedSeconds !== null} />
      </JobLinks>
      {canOperate && (
        <JobControls
          id={job.id}
          name={job.name}
          state={job.state}
          paused={job.paused}
          stopped={job.stopped}
          connected={job.connected}
          attached={job.attached}
          isUnwatched={isUnwatched(job)}
        />
      )}
      {job.state === 'running' && !job.connected && !job.stopped && (
        <div className={styles.wide}>
          <Notice tone="warning">
            <strong>
              {job.hosts.length > 1 ? 'One of the job’s starters' : `The job’s starter on ${job.host}`} is out of touch.
            </strong>{' '}
            The job may well be running on. What is shown here is its last report, and the rest will be filled in when
            contact returns.{canOperate && ' If it is gone for good, cancel the job, which can then be removed.'}
          </Notice>
        </div>
      )}
    </section>
  );
}
