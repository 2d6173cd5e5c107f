import { SegmentedControl, TextInput } from '@mantine/core';
import { useTopic } from '../../live/useTopic.ts';
import styles from './submit.module.css';
import type { Submission } from './useSubmission.ts';

const LAUNCHERS = [
  { value: 'pool', label: 'To the pool' },
  { value: 'slurm', label: 'Through Slurm' },
];

const OPTIONS = [
  { key: 'partition', label: 'Partition', placeholder: 'Automatic' },
  { key: 'time', label: 'Time limit', placeholder: 'Such as 90m' },
  { key: 'account', label: 'Account', placeholder: 'Your default' },
  { key: 'qos', label: 'QOS', placeholder: 'Your default' },
  { key: 'constraint', label: 'Constraint', placeholder: 'Such as a100&ib' },
  { key: 'reservation', label: 'Reservation', placeholder: 'None' },
  { key: 'gres', label: 'Devices (gres)', placeholder: 'Such as gpu:1' },
] as const;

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
        onChange={(value) => edit({ slurm: value === 'slurm' ? {} : null })}
      />
      {slurm && source === 'form' && (
        <div className={styles.row}>
          {OPTIONS.map(({ key, label, placeholder }) => (
            <TextInput
              key={key}
              label={label}
              placeholder={placeholder}
              value={slurm[key] ?? ''}
              onChange={(event) => edit({ slurm: { ...slurm, [key]: event.currentTarget.value } })}
            />
          ))}
        </div>
      )}
    </>
  );
}
