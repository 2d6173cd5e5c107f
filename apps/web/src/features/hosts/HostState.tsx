import type { Host, HostState as State } from '@scansion/protocol';
import { type Icon, IconCheck, IconDoorExit, IconPlugOff, IconPower, IconUser } from '@tabler/icons-react';
import { Ago } from '../../ui/Ago.tsx';
import { Tag, type Tone } from '../../ui/Tag.tsx';
import styles from './hosts.module.css';

const LOOKS: Record<State, { label: string; tone: Tone; icon: Icon }> = {
  idle: { label: 'Idle', tone: 'good', icon: IconCheck },
  busy: { label: 'Busy', tone: 'warning', icon: IconUser },
  'contact-lost': { label: 'Contact lost', tone: 'critical', icon: IconPlugOff },
  offline: { label: 'Offline', tone: 'plain', icon: IconPower },
};

export function HostState({ host }: { host: Host }) {
  const { label, tone, icon } = LOOKS[host.state];
  return (
    <div className={styles.state}>
      <Tag tone={tone} icon={icon}>
        {label}
      </Tag>
      {host.draining && (
        <Tag tone="info" icon={IconDoorExit}>
          Draining
        </Tag>
      )}
      <small>
        {host.state === 'contact-lost' ? (
          <>
            heard <Ago at={host.lastHeardAt} />
          </>
        ) : (
          <Ago at={host.stateSinceAt} lasts />
        )}
      </small>
    </div>
  );
}
