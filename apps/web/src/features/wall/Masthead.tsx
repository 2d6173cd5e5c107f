import { ActionIcon } from '@mantine/core';
import type { Overview } from '@scansion/protocol';
import { IconAlertTriangle, IconMaximize } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useContact } from '../../live/connection.ts';
import logo from '../../ui/logo.svg';
import { describeWork } from '../../ui/overviewWords.ts';
import { SchemeToggle } from '../../ui/SchemeToggle.tsx';
import styles from './wall.module.css';

const CLOCK = new Intl.DateTimeFormat(undefined, {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hour12: false,
});

/** It shows the time of the last frame, so a clock that ticks is proof of live data. */
function Clock({ isLive }: { isLive: boolean }) {
  const time = useContact(({ lastFrame }) => lastFrame && CLOCK.format(lastFrame.serverTime));
  return (
    <p className={styles.clock} data-tone={isLive ? 'good' : 'plain'}>
      <b>{isLive ? 'Live' : 'Offline'}</b> {time}
    </p>
  );
}

function toggleFullscreen(): void {
  void (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
}

export function Masthead(props: { overview: Overview | undefined; isLive: boolean; children: ReactNode }) {
  const counts = props.overview?.counts;
  return (
    <header className={styles.masthead}>
      <h1>
        <Link to="/">
          <img src={logo} alt="" /> Scansion
        </Link>
      </h1>
      {counts && <p>{describeWork(counts)}</p>}
      {counts && counts.concerns > 0 && (
        <p className={styles.concerns}>
          <IconAlertTriangle aria-hidden /> {counts.concerns} {counts.concerns === 1 ? 'needs' : 'need'} attention
        </p>
      )}
      <div className={styles.tools}>
        {props.children}
        <SchemeToggle />
        {document.fullscreenEnabled && (
          <ActionIcon variant="default" size={32} aria-label="Full screen" onClick={toggleFullscreen}>
            <IconMaximize size={17} />
          </ActionIcon>
        )}
      </div>
      <Clock isLive={props.isLive} />
    </header>
  );
}
