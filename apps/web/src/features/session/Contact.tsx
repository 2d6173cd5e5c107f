import { IconPlugOff, IconPointFilled } from '@tabler/icons-react';
import { useContact } from '../../live/connection.ts';
import { useDataAge } from '../../live/useDataAge.ts';
import { Tag } from '../../ui/Tag.tsx';
import styles from './session.module.css';

export function ContactLight() {
  const live = useContact(({ away, lastFrame }) => !away && lastFrame !== null);
  return (
    <Tag tone={live ? 'good' : 'plain'} icon={live ? IconPointFilled : IconPlugOff}>
      {live ? 'Live' : 'Offline'}
    </Tag>
  );
}

function DataAge() {
  const age = useDataAge();
  // A screen reader should say the banner once, not every second.
  return age && <span aria-live="off">This data is {age} old. </span>;
}

export function AwayBanner() {
  if (!useContact((contact) => contact.away)) return null;
  return (
    <p className={styles.away} role="alert">
      <strong>The server is away.</strong> <DataAge />
      Jobs run on, and this page will catch up by itself. If the server was stopped, run <code>scansion serve</code>.
    </p>
  );
}
