import type { PoolGlance } from '@scansion/protocol';
import { IconServer } from '@tabler/icons-react';
import { describeFreeCores } from '../../../ui/overviewWords.ts';
import { PoolLoads } from '../PoolCard.tsx';
import styles from './spotlight.module.css';

/** With no job to show, the pool is what is happening. */
export function PoolScene({ pool }: { pool: PoolGlance }) {
  return (
    <div className={styles.scene} data-whole data-tone={pool.idleCount > 0 ? 'good' : 'warning'}>
      <h2 className={styles.kicker}>
        <strong>
          <IconServer aria-hidden /> Hosts
        </strong>
        <span>{describeFreeCores(pool)}</span>
      </h2>
      <PoolLoads pool={pool} isLarge />
    </div>
  );
}
