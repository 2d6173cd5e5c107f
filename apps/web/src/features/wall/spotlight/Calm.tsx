import type { Overview } from '@scansion/protocol';
import logo from '../../../ui/logo.svg';
import { PoolScene } from './PoolScene.tsx';
import styles from './spotlight.module.css';

/** The spotlight with nothing to turn to. */
export function Calm({ overview: { concerns, counts, pool } }: { overview: Overview }) {
  const [first] = concerns;
  if (!first && counts.queued === 0 && pool.hostCount > 0) return <PoolScene pool={pool} />;
  return (
    <div className={styles.calm} data-tone={first?.tone ?? 'info'}>
      <img src={logo} alt="" />
      <h2>{first ? first.name : counts.queued > 0 ? 'Waiting for a host' : 'All quiet'}</h2>
      {first ? (
        <p>{first.text}</p>
      ) : (
        <>
          <p>When a job runs, this screen says what holds it back, and what made it faster.</p>
          <div>
            <code>scansion run -- make -j4</code>
            <code>scansion demo</code>
          </div>
        </>
      )}
    </div>
  );
}
