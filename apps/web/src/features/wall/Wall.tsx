import { useIdle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useContact } from '../../live/connection.ts';
import { useTopic } from '../../live/useTopic.ts';
import { JobsCard, MatchCard, TuningCard } from './Lists.tsx';
import { Masthead } from './Masthead.tsx';
import { PoolCard } from './PoolCard.tsx';
import { Stale } from './Stale.tsx';
import type { Chosen } from './spotlight/chosen.ts';
import { Spotlight } from './spotlight/Spotlight.tsx';
import { useWakeLock } from './useWakeLock.ts';
import styles from './wall.module.css';

const UNTOUCHED_MS = 4000;

interface Props {
  chosen: Chosen;
  caption: ReactNode;
  tools: ReactNode;
}

export function Wall({ chosen, caption, tools }: Props) {
  const reply = useTopic({ kind: 'overview' });
  const overview = reply?.ok ? reply.data : undefined;
  const away = useContact((contact) => contact.away);
  const isUntouched = useIdle(UNTOUCHED_MS, { initialState: false });
  useWakeLock();
  return (
    <div
      className={styles.wall}
      data-stale={away || undefined}
      data-captioned={caption && !away ? '' : undefined}
      data-untouched={isUntouched || undefined}
    >
      <Masthead overview={away ? undefined : overview} isLive={!away && overview !== undefined}>
        {tools}
      </Masthead>
      <main>
        {overview && (
          <div className={styles.board} inert={away}>
            <Spotlight overview={overview} chosen={chosen} />
            <PoolCard pool={overview.pool} machine={overview.machine} />
            <MatchCard match={overview.match} />
            <JobsCard overview={overview} />
            <TuningCard actions={overview.actions} />
          </div>
        )}
        {(away || reply?.ok === false) && <Stale fault={reply?.ok === false && !away ? reply.error.message : null} />}
      </main>
      {caption && !away && <footer className={styles.band}>{caption}</footer>}
    </div>
  );
}
