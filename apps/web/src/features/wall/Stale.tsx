import { IconPlugOff } from '@tabler/icons-react';
import { useDataAge } from '../../live/useDataAge.ts';
import styles from './wall.module.css';

/** Covers the wall, so that nobody across the room takes old figures for live ones. */
export function Stale({ fault }: { fault: string | null }) {
  const age = useDataAge();
  return (
    <div className={styles.stale} role="alert">
      <IconPlugOff aria-hidden />
      <h2>
        Not live
        {/* A screen reader should say this once, not every second. */}
        {!fault && age && <span aria-live="off">: this is {age} old</span>}
      </h2>
      <p>{fault ?? 'The server is away. Jobs run on, and the wall will catch up by itself.'}</p>
    </div>
  );
}
