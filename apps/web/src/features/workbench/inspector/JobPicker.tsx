import type { JobSummary } from '@scansion/protocol';
import { useEffect } from 'react';
import { JobSelect, useJobSearch } from '../../../ui/JobSelect.tsx';
import { useUrlState } from '../../../ui/useUrlState.ts';

interface Props {
  chosen: JobSummary | undefined;
  /** Those that the rule runs on. Null is any. */
  patterns: JobSummary['pattern'][] | null;
}

/** Edits `job` in the address. With none there, it takes the first job that suits the rule. */
export function JobPicker({ chosen, patterns }: Props) {
  const [params, change] = useUrlState();
  const jobs = useJobSearch(chosen);
  const suited = jobs.found.find(({ pattern }) => !patterns || patterns.includes(pattern)) ?? jobs.found[0];
  const first = params.get('job') || jobs.search ? undefined : suited?.id;
  useEffect(() => {
    if (first) change({ job: first }, { replace: true });
  }, [first, change]);

  return <JobSelect label="Job to inspect" {...jobs} onChoose={(job) => change({ job, at: undefined })} />;
}
