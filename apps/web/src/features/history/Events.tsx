import type { Job } from '@scansion/protocol';
import { memo } from 'react';
import { Panel } from '../../ui/Panel.tsx';
import { formatMoment } from '../../ui/time.ts';
import styles from './history.module.css';

export const Events = memo(function Events({ events }: { events: Job['events'] }) {
  if (events.length === 0) return null;
  return (
    <Panel title="Events">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ol className={`${styles.entries} ${styles.scrolled}`} tabIndex={0}>
        {events.toReversed().map(({ atSeconds, text }, index) => (
          <li key={index}>
            <time>{formatMoment(atSeconds)}</time>
            <p>{text}</p>
          </li>
        ))}
      </ol>
    </Panel>
  );
});
