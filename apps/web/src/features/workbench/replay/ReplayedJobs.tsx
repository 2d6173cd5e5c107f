import { Switch } from '@mantine/core';
import { formatCount, type Replay } from '@scansion/protocol';
import { IconEqual, IconEqualNot } from '@tabler/icons-react';
import { type ReactNode, useMemo } from 'react';
import { Link } from 'react-router';
import { jobRoute } from '../../../api/urls.ts';
import { Ago } from '../../../ui/Ago.tsx';
import { Quiet } from '../../../ui/Panel.tsx';
import { Tag } from '../../../ui/Tag.tsx';
import { useUrlState } from '../../../ui/useUrlState.ts';
import { differencesOf, type ReplayedJob, readingAt } from './differences.ts';
import styles from './replay.module.css';
import { Strip } from './Strip.tsx';

const ran = ({ draft, saved }: ReplayedJob) => draft.samples > 0 || Boolean(saved?.samples);

function sentenceOf(subject: string, jobs: ReplayedJob[], differing: number): string {
  const fired = jobs.filter(({ draft }) => draft.stretches.length > 0).length;
  const isOne = jobs.length === 1;
  const first = isOne
    ? `${subject} would ${fired ? '' : 'not '}have fired on this job.`
    : `${subject} would have fired on ${fired} of ${jobs.length} jobs.`;
  if (!jobs[0]?.saved) return first;
  if (differing === 0) return `${first} The saved version does the same.`;
  return `${first} It differs from the saved version${isOne ? '' : ` on ${formatCount(differing, 'job')}`}.`;
}

interface Props {
  replay: Replay;
  subject: string;
  chosen: { job: string | undefined; atSeconds: number | undefined };
  /** Set under the strip whose moment is inspected. */
  capture: ReactNode;
}

export function ReplayedJobs({ replay: { jobs }, subject, chosen, capture }: Props) {
  const [params, change] = useUrlState();
  const rows = useMemo(
    () => jobs.filter((job) => jobs.length === 1 || ran(job)).map((job) => ({ job, differences: differencesOf(job) })),
    [jobs],
  );
  if (jobs.length === 0) return <Quiet>No job has been recorded yet.</Quiet>;
  const differing = rows.filter(({ differences }) => differences.length > 0);
  const canFilter = differing.length > 0 && differing.length < rows.length;
  const isFiltered = canFilter && params.has('only');
  return (
    <>
      <div className={styles.tools}>
        <h3>{sentenceOf(subject, jobs, differing.length)}</h3>
        {canFilter && (
          <Switch
            size="xs"
            label="Only where they differ"
            checked={isFiltered}
            onChange={() => change({ only: isFiltered ? undefined : 'differences' }, { replace: true })}
          />
        )}
      </div>
      <ul className={styles.jobs}>
        {(isFiltered ? differing : rows).map(({ job, differences }) => {
          const atSeconds = job.id === chosen.job ? chosen.atSeconds : undefined;
          return (
            <li key={job.id}>
              <div className={styles.name}>
                <Link to={jobRoute(job.id)}>{job.name}</Link>
                <small>
                  {job.state === 'running' ? 'running' : <Ago at={job.startedAt} />}
                  {job.isCut && ', first hour'}
                </small>
                {job.saved &&
                  (differences.length > 0 ? (
                    <Tag tone="warning" icon={IconEqualNot}>
                      Differs
                    </Tag>
                  ) : (
                    <Tag tone="plain" icon={IconEqual}>
                      Same
                    </Tag>
                  ))}
              </div>
              <div className={styles.sides} aria-hidden>
                <span>Draft</span>
                {job.saved && <span>Saved</span>}
              </div>
              <Strip
                job={job}
                differences={differences}
                atSeconds={atSeconds}
                onPick={(id, at) => change({ job: id, at }, { replace: true })}
              />
              {atSeconds !== undefined && (
                <div className={styles.moment}>
                  {readingAt(job, atSeconds)}
                  {capture}
                </div>
              )}
            </li>
          );
        })}
      </ul>
      {rows.length < jobs.length && (
        <Quiet>Left out: {formatCount(jobs.length - rows.length, 'job')} outside the rule’s scope, or too short.</Quiet>
      )}
    </>
  );
}
