import { ActionIcon, VisuallyHidden } from '@mantine/core';
import { format, formatCommand, type JobSummary } from '@scansion/protocol';
import { IconArrowsDiff } from '@tabler/icons-react';
import { memo } from 'react';
import { Link } from 'react-router';
import { compareRoute, jobRoute } from '../../api/urls.ts';
import { Ago } from '../../ui/Ago.tsx';
import { StateTag } from '../../ui/StateTag.tsx';
import { TONE_ICONS } from '../../ui/Tag.tsx';
import { Term } from '../../ui/Term.tsx';
import styles from './JobTable.module.css';

const JobRow = memo(function JobRow({ job }: { job: JobSummary }) {
  const Shape = TONE_ICONS[job.headline.tone];
  const totals = job.state === 'queued' ? undefined : job.totals;
  return (
    <tr>
      <td className={styles.job}>
        <Link to={jobRoute(job.id)}>{job.name}</Link>
        <code>{formatCommand(job.command)}</code>
      </td>
      <td className={styles.state}>
        <StateTag job={job} />
      </td>
      <td className={styles.headline} data-tone={job.headline.tone}>
        <div>
          <Shape size={16} aria-hidden />
          {job.headline.text}
        </div>
      </td>
      <td data-label="Elapsed">{format(totals?.wallSeconds, 'seconds')}</td>
      <td data-label="CPU time">{format(totals?.cpuSeconds, 'seconds')}</td>
      <td data-label="Peak memory">{format(totals?.peakMemoryBytes, 'bytes')}</td>
      <td data-label="Started">{totals ? <Ago at={job.startedAt} /> : 'not yet'}</td>
      <td className={styles.compare}>
        {totals && (
          <ActionIcon
            component={Link}
            to={compareRoute(job.id)}
            variant="subtle"
            color="gray"
            aria-label={`Compare ${job.name} with another run`}
            title="Compare with another run"
          >
            <IconArrowsDiff size={16} />
          </ActionIcon>
        )}
      </td>
    </tr>
  );
});

export function JobTable({ jobs }: { jobs: JobSummary[] }) {
  return (
    <table className={styles.table}>
      <thead>
        <tr>
          <th className={styles.job}>Job</th>
          <th className={styles.state}>State</th>
          <th className={styles.headline}>What Scansion sees</th>
          <th>
            <Term name="Elapsed" />
          </th>
          <th>
            <Term name="CPU time" />
          </th>
          <th>
            <Term name="Peak memory" />
          </th>
          <th>Started</th>
          <th className={styles.compare}>
            <VisuallyHidden>Compare</VisuallyHidden>
          </th>
        </tr>
      </thead>
      <tbody>
        {jobs.map((job) => (
          <JobRow key={job.id} job={job} />
        ))}
      </tbody>
    </table>
  );
}
