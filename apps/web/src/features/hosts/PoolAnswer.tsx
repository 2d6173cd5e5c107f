import { format, formatNumber, freeInPool, type Host } from '@scansion/protocol';
import { AnswerCard } from '../../ui/AnswerCard.tsx';
import { Figures } from '../../ui/Facts.tsx';
import { AddHostButton } from './AddHost.tsx';
import styles from './hosts.module.css';
import { describePool, savedShare } from './pool.ts';

export function PoolAnswer({ hosts }: { hosts: Host[] }) {
  const free = freeInPool(hosts);
  const figures = {
    'Cores for new jobs': `${formatNumber(free.cores)} of ${hosts.reduce((sum, { cores }) => sum + cores, 0)}`,
    'Memory for new jobs': format(free.memoryBytes, 'bytes'),
    'Jobs on hosts': hosts.reduce((sum, { jobs }) => sum + jobs.length, 0),
    'Reports saved': format(savedShare(hosts), 'share'),
  };
  return (
    <AnswerCard label="Pool" {...describePool(hosts)}>
      <div className={styles.totals}>
        <Figures figures={figures} />
        <AddHostButton />
      </div>
    </AnswerCard>
  );
}
