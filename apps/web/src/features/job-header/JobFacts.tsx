import { formatCommand, formatHosts, type Job } from '@scansion/protocol';
import { Fragment } from 'react';
import { Ago } from '../../ui/Ago.tsx';
import { Facts } from '../../ui/Facts.tsx';
import { labelsOf } from '../../ui/labels.ts';
import { Panel } from '../../ui/Panel.tsx';

export function JobFacts({ job }: { job: Job }) {
  const labels = labelsOf(job);
  // A submitted job's user is its submitter until a starter reports, and then the agent's.
  const hasRun = job.state !== 'queued' && typeof job.submission?.attempts.at(-1)?.fromSeconds === 'number';
  return (
    <Panel title="Details">
      <Facts>
        <dt>{job.submission ? 'Submitted' : 'Started'}</dt>
        <dd>
          <Ago at={job.submission?.submittedAt ?? job.startedAt} />
          {!job.submission && ` by ${job.user} on ${formatHosts(job.hosts)}`}
          {job.submission?.attempts.length === 0 && ` by ${job.user}`}
          {hasRun && `, and run as ${job.user} on ${formatHosts(job.hosts) || job.host}`}
        </dd>
        <dt>Command</dt>
        <dd>
          <code>{formatCommand(job.command) || '(hidden)'}</code>
        </dd>
        <dt>Directory</dt>
        <dd>{job.directory ? <code>{job.directory}</code> : 'The agent’s home'}</dd>
        {job.submission?.spec.require.map((requirement) => (
          <Fragment key={requirement}>
            <dt>Requires</dt>
            <dd>
              <code>{requirement}</code>
            </dd>
          </Fragment>
        ))}
        {job.submission?.spec.rank && (
          <>
            <dt>Rank</dt>
            <dd>
              <code>{job.submission.spec.rank}</code>
            </dd>
          </>
        )}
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
      </Facts>
    </Panel>
  );
}
