import { Button, Group, NativeSelect } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { formatCount, JOB_STATES, LIMITS } from '@scansion/protocol';
import { useCanOperate } from '../../api/identity.ts';
import { useTopic } from '../../live/useTopic.ts';
import { CommandLine, Empty } from '../../ui/Empty.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { Pager } from '../../ui/Pager.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { SearchBox } from '../../ui/SearchBox.tsx';
import { JOB_STATE_LOOKS } from '../../ui/StateTag.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { JobTable } from './JobTable.tsx';
import { parseListQuery } from './listQuery.ts';
import { SelectionBar } from './SelectionBar.tsx';
import { useSelection } from './useSelection.ts';

const STATE_OPTIONS = [
  { value: '', label: 'Any state' },
  ...JOB_STATES.map((state) => ({ value: state, label: JOB_STATE_LOOKS[state].label })),
];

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
  const canOperate = useCanOperate();
  const selection = useSelection(JSON.stringify(query));
  const narrowed = Boolean(search || query.search || query.state || query.page > 1);

  const filters = (
    <>
      <SearchBox label="Search jobs" />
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
          <JobTable jobs={list.jobs} selection={canOperate ? selection : undefined} />
          <Group justify="space-between">
            <Quiet>{formatCount(list.total, 'job')}</Quiet>
            <Pager page={query.page} pages={Math.ceil(list.total / LIMITS.jobsPerPage)} />
          </Group>
        </>
      )}
      {canOperate && <SelectionBar key={JSON.stringify(query)} selection={selection} />}
    </Panel>
  );
}
