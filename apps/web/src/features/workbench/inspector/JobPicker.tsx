import { Select } from '@mantine/core';
import { type JobSummary, LIMITS } from '@scansion/protocol';
import { useEffect, useState } from 'react';
import { useTopic } from '../../../live/useTopic.ts';
import { Ago } from '../../../ui/Ago.tsx';
import { StateTag } from '../../../ui/StateTag.tsx';
import { useUrlState } from '../../../ui/useUrlState.ts';
import styles from './inspector.module.css';

interface Props {
  chosen: JobSummary | undefined;
  /** Those that the rule runs on. Null is any. */
  patterns: JobSummary['pattern'][] | null;
}

/** Edits `job` in the address. With none there, it takes the first job that suits the rule. */
export function JobPicker({ chosen, patterns }: Props) {
  const [params, change] = useUrlState();
  const [typed, setTyped] = useState('');
  const search = typed === chosen?.name ? '' : typed;
  const reply = useTopic({ kind: 'jobs', search, page: 1 });
  const found = reply?.ok ? reply.data.jobs.filter(({ state }) => state !== 'queued') : [];
  const jobs = new Map([...found, ...(chosen ? [chosen] : [])].map((job) => [job.id, job]));

  const suited = found.find(({ pattern }) => !patterns || patterns.includes(pattern)) ?? found[0];
  const first = params.get('job') || search ? undefined : suited?.id;
  useEffect(() => {
    if (first) change({ job: first }, { replace: true });
  }, [first, change]);

  return (
    <Select
      aria-label="Job to inspect"
      placeholder="Choose a job"
      searchable
      allowDeselect={false}
      maxLength={LIMITS.nameLength}
      nothingFoundMessage="No such job"
      data={[...jobs.values()].map(({ id, name }) => ({ value: id, label: name }))}
      filter={({ options }) =>
        options.filter((option) => found.some(({ id }) => 'value' in option && id === option.value))
      }
      value={chosen?.id ?? null}
      onFocus={(event) => event.currentTarget.select()}
      onSearchChange={setTyped}
      onChange={(job) => job && change({ job, at: undefined })}
      renderOption={({ option }) => {
        const job = jobs.get(option.value);
        return (
          job && (
            <span className={styles.option}>
              <span>
                {job.name}
                <small>
                  {job.pattern !== 'none' && `${job.pattern}, `}
                  <Ago at={job.startedAt} />
                </small>
              </span>
              <StateTag job={job} />
            </span>
          )
        );
      }}
    />
  );
}
