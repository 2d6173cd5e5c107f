import { Select } from '@mantine/core';
import { type JobSummary, LIMITS } from '@scansion/protocol';
import { useState } from 'react';
import { useTopic } from '../live/useTopic.ts';
import { Ago } from './Ago.tsx';
import styles from './JobSelect.module.css';
import { StateTag } from './StateTag.tsx';

/** The jobs that have started and match what is typed. */
export function useJobSearch(chosen: JobSummary | undefined) {
  const [typed, setTyped] = useState('');
  const search = typed === chosen?.name ? '' : typed;
  const reply = useTopic({ kind: 'jobs', search, page: 1 });
  const found = reply?.ok ? reply.data.jobs.filter(({ state }) => state !== 'queued') : [];
  return { chosen, search, found, setTyped };
}

interface Props extends ReturnType<typeof useJobSearch> {
  label: string;
  onChoose(id: string): void;
}

export function JobSelect({ label, chosen, found, setTyped, onChoose }: Props) {
  const jobs = new Map([...found, ...(chosen ? [chosen] : [])].map((job) => [job.id, job]));
  return (
    <Select
      aria-label={label}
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
      onChange={(job) => job && onChoose(job)}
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
