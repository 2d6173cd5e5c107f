import { Button } from '@mantine/core';
import { formatCount, type Removal } from '@scansion/protocol';
import { useRemoveJobs } from '../../api/jobCommands.ts';
import { Refused } from '../../ui/Notice.tsx';
import { RemoveRuns } from '../../ui/RemoveRuns.tsx';
import styles from './SelectionBar.module.css';
import type { Selection } from './useSelection.ts';

function describeRemoval({ removed, skipped, isErased }: Removal): string {
  const active = skipped.filter(({ reason }) => reason === 'active').length;
  return [
    `Removed ${formatCount(removed.length, 'run')}.`,
    active > 0 && `Kept ${active} that turned out to be running.`,
    !isErased && 'The server is still erasing them from its files.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** Below the rows, so that they do not move under the pointer when it appears. */
export function SelectionBar({ selection: { runs, clear } }: { selection: Selection }) {
  const removal = useRemoveJobs(clear);
  if (runs.length === 0)
    return (
      <p role="status" className={styles.outcome}>
        {removal.data && describeRemoval(removal.data)}
      </p>
    );
  return (
    <section className={styles.bar} aria-label="Selected runs">
      <strong>{formatCount(runs.length, 'run')} selected</strong>
      <Button
        size="xs"
        variant="default"
        onClick={() => {
          clear();
          removal.reset();
        }}
      >
        Clear
      </Button>
      <RemoveRuns runs={runs} removal={removal} />
      <Refused error={removal.error} />
    </section>
  );
}
