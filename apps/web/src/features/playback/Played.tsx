import type { Job } from '@scansion/protocol';
import { type ReactNode, useMemo } from 'react';
import { PlaybackContext } from '../../api/playback.ts';
import { useTopic } from '../../live/useTopic.ts';
import { Loading } from '../../ui/Loading.tsx';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { endOfSecond } from './moments.ts';
import { PlaybackBar } from './PlaybackBar.tsx';
import styles from './playback.module.css';

interface Props {
  /** As it is now. */
  job: Job;
  second: number;
  /** The job's screen, which is the live one. */
  children(then: Job): ReactNode;
}

export function Played({ job, second, children }: Props) {
  const askedSeconds = endOfSecond(second);
  const reply = useTopic({ kind: 'job', job: job.id, atSeconds: askedSeconds });
  const then = reply?.ok ? reply.data : undefined;
  const atSeconds = then?.playback?.atSeconds;
  const playback = useMemo(() => ({ atSeconds }), [atSeconds]);
  const isShown = then !== undefined && (atSeconds === askedSeconds || atSeconds === undefined);
  return (
    <div className={styles.played}>
      <PlaybackBar job={job} askedSecond={second} isShown={isShown} />
      {!reply && <Loading />}
      {reply && !reply.ok && <Refused error={reply.error} />}
      {then?.playback?.isExact === false && (
        <Notice tone="warning">
          <strong>Another release of Scansion recorded this job.</strong> Its measurements and actions are as they were.
          Its findings and advice were saved once a minute, and in between are worked out by this release’s built-in
          rules, so they may differ from what was shown then.
        </Notice>
      )}
      {then && <PlaybackContext value={playback}>{children(then)}</PlaybackContext>}
    </div>
  );
}
