import { useForceUpdate, useInterval } from '@mantine/hooks';
import { formatSeconds } from '@scansion/protocol';
import { IconPlugOff } from '@tabler/icons-react';
import { useContact } from '../../live/connection.ts';
import styles from './wall.module.css';

/** Covers the wall, so that nobody across the room takes old figures for live ones. */
export function Stale({ fault }: { fault: string | null }) {
  const lastFrame = useContact((contact) => contact.lastFrame);
  useInterval(useForceUpdate(), 1000, { autoInvoke: true });
  const ageSeconds = lastFrame && Math.floor((performance.now() - lastFrame.receivedMs) / 1000);
  return (
    <div className={styles.stale} role="alert">
      <IconPlugOff aria-hidden />
      <h2>
        Not live
        {/* A screen reader should say this once, not every second. */}
        {!fault && ageSeconds !== null && <span aria-live="off">: this is {formatSeconds(ageSeconds)} old</span>}
      </h2>
      <p>{fault ?? 'The server is away. Jobs run on, and the wall will catch up by itself.'}</p>
    </div>
  );
}
