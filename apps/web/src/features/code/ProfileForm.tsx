import { Button, NativeSelect } from '@mantine/core';
import type { Job } from '@scansion/protocol';
import { IconFlame } from '@tabler/icons-react';
import { useState } from 'react';
import { useTakeProfile } from '../../api/jobCommands.ts';
import { Refused } from '../../ui/Notice.tsx';
import styles from './code.module.css';

const DURATIONS_SECONDS = [1, 3, 10, 30];

export function ProfileForm({ job, onAsked }: { job: Job; onAsked: () => void }) {
  const take = useTakeProfile(job.id);
  const [wanted, setWanted] = useState('');
  const [seconds, setSeconds] = useState(3);
  // By pid, so that the list holds still while it is open.
  const processes = job.processes
    .toSorted((a, b) => a.pid - b.pid)
    .map(({ program, pid }) => ({ value: String(pid), label: `${program}[${pid}]` }));
  const pid = processes.some(({ value }) => value === wanted) ? wanted : '';
  return (
    <form
      className={styles.form}
      aria-label="Take a profile"
      onSubmit={(event) => {
        event.preventDefault();
        take.mutate({ pid: pid ? Number(pid) : undefined, seconds }, { onSuccess: onAsked });
      }}
    >
      <div>
        <NativeSelect
          size="xs"
          maw={220}
          aria-label="Process"
          data={[{ value: '', label: 'The busiest process' }, ...processes]}
          value={pid}
          onChange={(event) => setWanted(event.currentTarget.value)}
        />
        <NativeSelect
          size="xs"
          aria-label="Duration"
          data={DURATIONS_SECONDS.map((value) => ({ value: String(value), label: `for ${value} s` }))}
          value={seconds}
          onChange={(event) => setSeconds(Number(event.currentTarget.value))}
        />
        <Button type="submit" size="xs" leftSection={<IconFlame size={15} />} loading={take.isPending}>
          Profile now
        </Button>
      </div>
      <Refused error={take.error} />
    </form>
  );
}
