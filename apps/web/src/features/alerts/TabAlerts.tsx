import { useDocumentVisibility } from '@mantine/hooks';
import type { News } from '@scansion/protocol';
import { useEffect, useEffectEvent, useState } from 'react';
import { useContact, watch } from '../../live/connection.ts';
import { showBadge } from './badge.ts';
import { notify, useWantsNotices } from './notices.ts';

/** A burst of endings must not bury the desktop. */
const MOST_NOTICES_AT_ONCE = 3;

interface Props {
  onOpen: (job: string) => void;
}

function MissedNews({ onOpen }: Props) {
  const [count, setCount] = useState(0);
  const [wantsNotices] = useWantsNotices();
  const tell = useEffectEvent((missed: News[]) => {
    setCount((earlier) => earlier + missed.length);
    if (wantsNotices) for (const news of missed.slice(0, MOST_NOTICES_AT_ONCE)) notify(news, () => onOpen(news.job));
  });
  useEffect(() => {
    // An id is never less than its time, so what came after the last frame that was seen has a greater one.
    let lastId = useContact.getState().lastFrame?.serverTime;
    return watch({ kind: 'overview' }, (reply) => {
      if (!reply.ok) return;
      const fresh = reply.data.news.filter(({ id }) => lastId !== undefined && id > lastId);
      lastId = Math.max(lastId ?? 0, reply.data.news[0]?.id ?? 0);
      const missed = fresh.filter(({ kind }) => kind === 'end' || kind === 'finding');
      if (missed.length > 0) tell(missed);
    });
  }, []);
  useEffect(() => (count > 0 ? showBadge(count) : undefined), [count]);
  return null;
}

/** Counts the endings and findings that a hidden tab's reader misses. A tab in view watches nothing for it. */
export function TabAlerts(props: Props) {
  return useDocumentVisibility() === 'hidden' ? <MissedNews {...props} /> : null;
}
