import { ActionIcon, Checkbox, type CheckboxProps, VisuallyHidden } from '@mantine/core';
import { format, formatCommand, formatCpuTime, isActive, type JobSummary } from '@scansion/protocol';
import { IconArrowsDiff } from '@tabler/icons-react';
import { memo, useId } from 'react';
import { Link } from 'react-router';
import { compareRoute, jobRoute } from '../../api/urls.ts';
import { Ago } from '../../ui/Ago.tsx';
import { labelsOf } from '../../ui/labels.ts';
import { StateTag } from '../../ui/StateTag.tsx';
import { TONE_ICONS } from '../../ui/Tag.tsx';
import { Term } from '../../ui/Term.tsx';
import styles from './JobTable.module.css';
import type { Selection } from './useSelection.ts';

const MOST_LABELS = 4;

/** The whole cell is its target, since a near miss would open the job. */
function Tick({ label, ...props }: CheckboxProps & { label: string }) {
  const id = useId();
  return (
    <label htmlFor={id}>
      <Checkbox id={id} size="xs" aria-label={label} {...props} />
    </label>
  );
}

function Labels({ job }: { job: JobSummary }) {
  const labels = labelsOf(job);
  const rest = labels.slice(MOST_LABELS);
  if (labels.length === 0) return null;
  return (
    <ul className={styles.labels} aria-label="Labels">
      {labels.slice(0, MOST_LABELS).map((label) => (
        <li key={label}>{label}</li>
      ))}
      {rest.length > 0 && <li>and {rest.length} more</li>}
    </ul>
  );
}

const JobRow = memo(function JobRow({
  job,
  isTicked,
  onTick,
}: {
  job: JobSummary;
  isTicked: boolean;
  onTick?: Selection['set'];
}) {
  const Shape = TONE_ICONS[job.headline.tone];
  const totals = job.state === 'queued' ? undefined : job.totals;
  return (
    <tr data-ticked={isTicked || undefined}>
      {onTick && (
        <td className={styles.tick}>
          {(isTicked || !isActive(job)) && !job.sweep && (
            <Tick
              label={`Select ${job.name}`}
              checked={isTicked}
              onChange={(event) => onTick([job], event.currentTarget.checked)}
            />
          )}
        </td>
      )}
      <td className={styles.job}>
        <Link to={job.sweep ? `/sweeps/${encodeURIComponent(job.sweep)}` : jobRoute(job.id)}>
          {job.sweep && 'Sweep of '}
          {job.name}
        </Link>
        <code>{formatCommand(job.command)}</code>
        <Labels job={job} />
      </td>
      <td className={styles.state}>
        <StateTag job={job} />
      </td>
      <td className={styles.headline} data-tone={job.headline.tone}>
        <div>
          <Shape size={16} aria-hidden />
          <span title={job.headline.text}>{job.headline.text}</span>
        </div>
      </td>
      <td data-label="Elapsed">{format(totals?.wallSeconds, 'seconds')}</td>
      <td data-label="CPU time">{totals ? formatCpuTime(totals) : format(null, 'seconds')}</td>
      <td data-label="Peak memory">{format(totals?.peakMemoryBytes, 'bytes')}</td>
      <td data-label="Started">{totals ? <Ago at={job.startedAt} /> : 'not yet'}</td>
      <td className={styles.compare}>
        {totals && !job.sweep && (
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

function TickAll({ jobs, selection }: { jobs: JobSummary[]; selection: Selection }) {
  const ended = jobs.filter((job) => !isActive(job) && !job.sweep);
  const isAll = ended.length > 0 && ended.every(selection.has);
  return (
    <Tick
      label="Select every ended run on this page"
      disabled={ended.length === 0}
      checked={isAll}
      indeterminate={!isAll && ended.some(selection.has)}
      onChange={() => selection.set(ended, !isAll)}
    />
  );
}

/** Without a `selection`, the rows cannot be ticked. */
export function JobTable({ jobs, selection }: { jobs: JobSummary[]; selection?: Selection }) {
  return (
    <table className={styles.table} data-selects={selection && ''}>
      <thead>
        <tr>
          {selection && (
            <td className={styles.tick}>
              <TickAll jobs={jobs} selection={selection} />
            </td>
          )}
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
          <JobRow key={job.id} job={job} isTicked={selection?.has(job) ?? false} onTick={selection?.set} />
        ))}
      </tbody>
    </table>
  );
}
