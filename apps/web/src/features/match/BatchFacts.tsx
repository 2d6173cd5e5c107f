import type { BatchRun } from '@scansion/protocol';
import { Facts } from '../../ui/Facts.tsx';
import styles from './match.module.css';

/** A batch system's side of a match, in its own words. `brief` leaves out the long ones. */
export function BatchFacts({
  run: { title, jobId, facts, request, analysis },
  brief,
}: {
  run: BatchRun;
  brief?: boolean;
}) {
  const shown = {
    [`${title} job`]: jobId,
    ...Object.fromEntries(facts.map(({ name, text }) => [name, text])),
    'Asked for': request.length > 0 && (!brief || request.length === 1) && (
      <code className={styles.lines}>{request.join('\n')}</code>
    ),
  };
  return (
    <>
      <Facts facts={shown} />
      {analysis && !brief && (
        <details className={styles.analysis}>
          <summary>{title}’s own analysis</summary>
          <code className={styles.lines}>{analysis}</code>
        </details>
      )}
    </>
  );
}
