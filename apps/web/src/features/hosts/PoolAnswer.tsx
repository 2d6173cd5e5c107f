import { format, formatNumber, freeInPool, type Host, sizeOfPool } from '@scansion/protocol';
import { AnswerCard } from '../../ui/AnswerCard.tsx';
import { Figures } from '../../ui/Facts.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import { AddHostButton } from './AddHost.tsx';
import styles from './hosts.module.css';
import { describePool, describeSharing, savedShare } from './pool.ts';

export function PoolAnswer({ hosts }: { hosts: Host[] }) {
  const free = freeInPool(hosts);
  const sharing = describeSharing(hosts);
  const figures = {
    'Cores for new jobs': `${formatNumber(free.cores)} of ${sizeOfPool(hosts).cores}`,
    'Memory for new jobs': format(free.memoryBytes, 'bytes'),
    'Jobs on hosts': hosts.reduce((sum, { jobs }) => sum + jobs.length, 0),
    'Reports saved': format(savedShare(hosts), 'share'),
  };
  return (
    <AnswerCard label="Pool" {...describePool(hosts)} under={sharing && <Quiet>{sharing}</Quiet>}>
      <div className={styles.totals}>
        <Figures figures={figures} />
        <AddHostButton />
      </div>
    </AnswerCard>
  );
}
