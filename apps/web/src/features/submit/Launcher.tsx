import { NativeSelect, SegmentedControl, TextInput } from '@mantine/core';
import { ANYWHERE, CLUSTERS, clustersIn, type HostList } from '@scansion/protocol';
import { useTopic } from '../../live/useTopic.ts';
import styles from './submit.module.css';
import type { Submission } from './useSubmission.ts';

function placesIn(list: HostList) {
  return [
    { value: 'pool', label: 'To the pool' },
    ...clustersIn(list).map(([value]) => ({ value, label: `Through ${CLUSTERS[value].title}` })),
    ...list.peers.map(({ name }) => ({ value: name, label: `To ${name}` })),
    ...(list.peers.length > 0 ? [{ value: ANYWHERE, label: 'Anywhere' }] : []),
  ];
}

/** More do not fit side by side. */
const MOST_SEGMENTS = 3;

const OPTIONS = [
  { key: 'partition', label: 'Partition', placeholder: 'Automatic' },
  { key: 'time', label: 'Time limit', placeholder: 'Such as 90m' },
  { key: 'account', label: 'Account', placeholder: 'Your default' },
  { key: 'qos', label: 'QOS', placeholder: 'Your default' },
  { key: 'constraint', label: 'Constraint', placeholder: 'Such as a100&ib' },
  { key: 'reservation', label: 'Reservation', placeholder: 'None' },
  { key: 'gres', label: 'Devices (gres)', placeholder: 'Such as gpu:1' },
] as const;

/** The choice of where a job goes, on a server that has more than its pool. */
export function Launcher({
  submission: {
    draft: { on, slurm },
    source,
    edit,
  },
}: {
  submission: Submission;
}) {
  const reply = useTopic({ kind: 'hosts' });
  const places = reply?.ok ? placesIn(reply.data) : [];
  if (places.length < 2) return null;
  const choice = { 'aria-label': 'Where to send it', data: places, value: on };
  return (
    <>
      {places.length > MOST_SEGMENTS ? (
        <NativeSelect {...choice} onChange={(event) => edit({ on: event.currentTarget.value })} />
      ) : (
        <SegmentedControl {...choice} onChange={(value) => edit({ on: value })} />
      )}
      {on === 'slurm' && source === 'form' && (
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
