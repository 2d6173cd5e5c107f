import { type Fix, format, type Job, provenRerunOf } from '@scansion/protocol';
import type { ReactNode } from 'react';
import styles from './verdict.module.css';

/** It needs no provider, so a report has it too. */
export function FixCard({ job, fix, children }: { job: Job; fix: Fix; children?: ReactNode }) {
  const proven = provenRerunOf(job, fix);
  return (
    <section className={styles.offer} aria-label="Fix">
      <div className={styles.row}>
        <div className={styles.change}>
          <span>{fix.kind === 'code' ? 'A fix for you to make' : 'A fix for the next run'}</span>
          <p className={styles.fix}>{fix.summary}</p>
        </div>
        <dl className={styles.gains}>
          {fix.predictedGain !== null && (
            <div data-tone="info">
              <dt>{fix.kind === 'code' ? 'Gain, at most' : 'Predicted gain'}</dt>
              <dd>{format(fix.predictedGain, 'gain')}</dd>
            </div>
          )}
          {proven && (
            <div data-tone="good">
              <dt>In a rerun</dt>
              <dd>{format(proven.gain, 'gain')}</dd>
            </div>
          )}
        </dl>
      </div>
      {children}
    </section>
  );
}
