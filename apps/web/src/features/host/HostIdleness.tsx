import { formatBytes, type HostNow } from '@scansion/protocol';
import { IconServer2 } from '@tabler/icons-react';
import { useTopic } from '../../live/useTopic.ts';
import { Meter } from '../../ui/Meter.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { CoreStrips } from './CoreStrips.tsx';
import styles from './host.module.css';
import { describeIdleness, idlenessOf } from './idleness.ts';

function Memory({ totalBytes, availableBytes }: NonNullable<HostNow['memory']>) {
  return (
    <div className={styles.memory}>
      <p>
        <strong>{formatBytes(availableBytes)}</strong> of {formatBytes(totalBytes)} of memory is available
      </p>
      <Meter share={1 - availableBytes / totalBytes} colour="series-first" />
    </div>
  );
}

export function HostIdleness() {
  const reply = useTopic({ kind: 'host' });
  if (reply && !reply.ok) return <Refused error={reply.error} />;
  const host = reply?.data;
  const idleness = host && idlenessOf(host.coreLoads);
  const unmeasured = host?.memory === null ? 'Load is measured only on Linux.' : 'Measuring the cores…';
  return (
    <section className={styles.host} aria-label="This host">
      <div className={styles.summary}>
        <p className={styles.name}>
          <IconServer2 size={15} aria-hidden /> {host?.name}
        </p>
        <h2>{idleness ? describeIdleness(idleness) : unmeasured}</h2>
        {host?.memory && <Memory {...host.memory} />}
      </div>
      {idleness && <CoreStrips coreLoads={host.coreLoads} cores={idleness.cores} />}
    </section>
  );
}
