import { Button, Group, NativeSelect, Pagination, TextInput } from '@mantine/core';
import { useDebouncedValue, useHotkeys } from '@mantine/hooks';
import { formatCount, JOB_STATES, LIMITS } from '@scansion/protocol';
import { IconSearch } from '@tabler/icons-react';
import { useEffect, useRef } from 'react';
import { useTopic } from '../../live/useTopic.ts';
import { CommandLine, Empty } from '../../ui/Empty.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { JOB_STATE_LOOKS } from '../../ui/StateTag.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { JobTable } from './JobTable.tsx';
import { parseListQuery } from './listQuery.ts';

const STATE_OPTIONS = [
  { value: '', label: 'Any state' },
  ...JOB_STATES.map((state) => ({ value: state, label: JOB_STATE_LOOKS[state].label })),
];

function SearchBox({ search, onSearch }: { search: string; onSearch: (search: string) => void }) {
  // The address changes a moment after a key, too late to drive the field without losing the caret.
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (field.current) field.current.value = parseListQuery(new URLSearchParams(window.location.search)).search;
  }, [search]);
  useHotkeys([['/', () => field.current?.focus()]]);
  return (
    <TextInput
      ref={field}
      type="search"
      aria-label="Search jobs"
      placeholder="Search jobs"
      leftSection={<IconSearch size={15} />}
      maxLength={LIMITS.nameLength}
      w="clamp(160px, 24vw, 320px)"
      onChange={(event) => onSearch(event.currentTarget.value)}
    />
  );
}

function NoJobsYet() {
  return (
    <Empty title="No jobs yet">
      <p>Put “scansion run --” before any command, and it appears here as it starts.</p>
      <CommandLine command="scansion run -- make -j4" />
      <p>Or watch some examples:</p>
      <CommandLine command="scansion demo" />
    </Empty>
  );
}

export function JobList() {
  const [params, change] = useUrlState();
  const query = parseListQuery(params);
  const [search] = useDebouncedValue(query.search, 150);
  const reply = useTopic({ kind: 'jobs', ...query, search });
  const list = reply?.ok ? reply.data : undefined;
  const narrowed = Boolean(search || query.search || query.state || query.page > 1);

  const filters = (
    <>
      <SearchBox
        search={query.search}
        onSearch={(text) => change({ search: text, page: undefined }, { replace: true })}
      />
      <NativeSelect
        aria-label="State"
        data={STATE_OPTIONS}
        value={query.state ?? ''}
        onChange={(event) => change({ state: event.currentTarget.value, page: undefined })}
      />
    </>
  );

  return (
    <Panel title="Jobs" aside={filters}>
      {reply && !reply.ok && <Refused error={reply.error} />}
      {list?.jobs.length === 0 && !narrowed && <NoJobsYet />}
      {list?.jobs.length === 0 && narrowed && (
        <Empty title="No job matches">
          <Button variant="default" onClick={() => change({ search: undefined, state: undefined, page: undefined })}>
            Show all jobs
          </Button>
        </Empty>
      )}
      {list && list.jobs.length > 0 && (
        <>
          <JobTable jobs={list.jobs} />
          <Group justify="space-between">
            <Quiet>{formatCount(list.total, 'job')}</Quiet>
            <Pagination
              size="sm"
              hideWithOnePage
              total={Math.ceil(list.total / LIMITS.jobsPerPage)}
              value={query.page}
              onChange={(page) => change({ page: page > 1 ? page : undefined })}
              getControlProps={(control) => ({ 'aria-label': `Go to the ${control} page` })}
            />
          </Group>
        </>
      )}
    </Panel>
  );
}
