import { SegmentedControl, TextInput } from '@mantine/core';
import { useTopic } from '../../live/useTopic.ts';
import styles from './submit.module.css';
import type { Submission } from './useSubmission.ts';

const LAUNCHERS = [
  { value: 'pool', label: 'To the pool' },
  { value: 'slurm', label: 'Through Slurm' },
];

/** The choice of where a job goes, on a server that has Slurm. */
export function Launcher({
  submission: {
    draft: { slurm },
    source,
    edit,
  },
}: {
  submission: Submission;
}) {
  const reply = useTopic({ kind: 'hosts' });
  if (!slurm && !(reply?.ok && reply.data.slurm)) return null;
  return (
    <>
      <SegmentedControl
        aria-label="Where to send it"
        data={LAUNCHERS}
        value={slurm ? 'slurm' : 'pool'}
        onChange={(value) => edit({ slurm: value === 'slurm' ? { partition: '', time: '' } : null })}
      />
      {slurm && source === 'form' && (
        <div className={styles.row}>
          <TextInput
            label="Partition"
            placeholder="Automatic"
            value={slurm.partition}
            onChange={(event) => edit({ slurm: { ...slurm, partition: event.currentTarget.value } })}
          />
          <TextInput
            label="Time limit"
            placeholder="Such as 90m"
            value={slurm.time}
            onChange={(event) => edit({ slurm: { ...slurm, time: event.currentTarget.value } })}
          />
        </div>
      )}
    </>
  );
}
