import { format, type JobSummary } from '@scansion/protocol';
import { Link } from 'react-router';
import { jobRoute } from '../../api/urls.ts';
import { Ago } from '../../ui/Ago.tsx';
import { JobSelect, useJobSearch } from '../../ui/JobSelect.tsx';
import { Swatch } from '../../ui/Meter.tsx';
import { StateTag } from '../../ui/StateTag.tsx';
import styles from './compare.module.css';
import type { Run } from './runs.ts';

export function RunCard({ run, job, onChoose }: { run: Run; job: JobSummary | undefined; onChoose(id: string): void }) {
  const search = useJobSearch(job);
  return (
    <section className={styles.run} aria-label={`Run ${run.label}`}>
      <h2>
        <Swatch colour={run.colour} dashed={run.shape === 'dashed'} /> {run.label}
      </h2>
      <JobSelect label={`Job for ${run.label}`} {...search} onChoose={onChoose} />
      {job && (
        <p>
          <StateTag job={job} />
          <span>
            {format(job.totals.wallSeconds, 'seconds')}, started <Ago at={job.startedAt} />
          </span>
          <Link to={jobRoute(job.id)}>Open {run.label}</Link>
        </p>
      )}
    </section>
  );
}
