import { formatCommand, type Job } from '@scansion/protocol';
import { Ago } from '../../ui/Ago.tsx';
import { Panel } from '../../ui/Panel.tsx';
import styles from './job-header.module.css';

export function JobFacts({ job }: { job: Job }) {
  const labels = Object.entries(job.labels).map(([name, value]) => `${name}=${value}`);
  return (
    <Panel title="Details">
      <dl className={styles.facts}>
        <dt>Started</dt>
        <dd>
          <Ago at={job.startedAt} /> by {job.user} on {job.host}
        </dd>
        <dt>Command</dt>
        <dd>
          <code>{formatCommand(job.command)}</code>
        </dd>
        <dt>Directory</dt>
        <dd>
          <code>{job.directory}</code>
        </dd>
        <dt>Id</dt>
        <dd>
          <code>{job.id}</code>
        </dd>
        {labels.length > 0 && (
          <>
            <dt>Labels</dt>
            <dd>{labels.join(', ')}</dd>
          </>
        )}
      </dl>
    </Panel>
  );
}
