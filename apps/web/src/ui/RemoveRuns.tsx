import { Button } from '@mantine/core';
import { formatCount, type JobSummary } from '@scansion/protocol';
import { IconTrash } from '@tabler/icons-react';
import { useState } from 'react';
import type { useRemoveJobs } from '../api/jobCommands.ts';
import { Confirmation } from './Confirmation.tsx';

type Run = Pick<JobSummary, 'id' | 'name'>;

const MOST_NAMED = 5;

function listed(runs: Run[]): string {
  const counts = new Map<string, number>();
  for (const { name } of runs) counts.set(name, (counts.get(name) ?? 0) + 1);
  const names = [...counts].map(([name, count]) => (count > 1 ? `${name} (${count} runs)` : name));
  const more = names.length > MOST_NAMED ? ` and ${formatCount(names.length - MOST_NAMED, 'other name')}` : '';
  return names.slice(0, MOST_NAMED).join(', ') + more;
}

/** Asks first, and removes the runs that it asked about, even if `runs` has changed since. */
export function RemoveRuns({ runs, removal }: { runs: Run[]; removal: ReturnType<typeof useRemoveJobs> }) {
  const [{ asked, isOpen }, setQuestion] = useState({ asked: runs, isOpen: false });
  const isOne = asked.length === 1;
  return (
    <>
      <Button
        size="xs"
        variant="default"
        leftSection={<IconTrash size={15} />}
        loading={removal.isPending}
        onClick={() => setQuestion({ asked: runs, isOpen: true })}
      >
        Remove
      </Button>
      <Confirmation
        opened={isOpen}
        question={isOne ? `Remove this run of ${listed(asked)}?` : `Remove ${formatCount(asked.length, 'run')}?`}
        effect={`${isOne ? 'Its' : `Selected: ${listed(asked)}. Their`} measurements, findings and output are erased for good.`}
        no={isOne ? 'Keep it' : 'Keep them'}
        yes={isOne ? 'Remove the run' : 'Remove the runs'}
        colour="red.9"
        onClose={() => setQuestion({ asked, isOpen: false })}
        onConfirm={() => removal.mutate(asked.map(({ id }) => id))}
      />
    </>
  );
}
