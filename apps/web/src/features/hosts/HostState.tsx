import type { Host, HostState as State } from '@scansion/protocol';
import { type Icon, IconCheck, IconDoorExit, IconPlugOff, IconPower, IconUser } from '@tabler/icons-react';
import { Ago } from '../../ui/Ago.tsx';
import { Tag, type Tone } from '../../ui/Tag.tsx';
import styles from './hosts.module.css';

const LOOKS: Record<State, { label: string; tone: Tone; icon: Icon; since: string }> = {
  idle: { label: 'Idle', tone: 'good', icon: IconCheck, since: 'since' },
  busy: { label: 'Busy', tone: 'warning', icon: IconUser, since: 'since' },
  'contact-lost': { label: 'Contact lost', tone: 'critical', icon: IconPlugOff, since: 'heard' },
  offline: { label: 'Offline', tone: 'plain', icon: IconPower, since: 'left' },
};

export function HostState({ host }: { host: Host }) {
  const { label, tone, icon, since } = LOOKS[host.state];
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
        {since} <Ago at={host.state === 'contact-lost' ? host.lastHeardAt : host.stateSinceAt} />
      </small>
    </div>
  );
}
