import { VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { MatchFeed } from '@scansion/protocol';
import { ChosenMatch } from '../features/match/ChosenMatch.tsx';
import { Feed } from '../features/match/Feed.tsx';
import { useTopic } from '../live/useTopic.ts';
import { CHOSEN_ID } from '../ui/ChoiceLink.tsx';
import { CommandLine, Empty } from '../ui/Empty.tsx';
import { Loading } from '../ui/Loading.tsx';
import { Refused } from '../ui/Notice.tsx';
import { useUrlState } from '../ui/useUrlState.ts';
import styles from './PoolPages.module.css';

function Matches({ feed }: { feed: MatchFeed }) {
  const [params] = useUrlState();
  // Until one is chosen, the page follows the head of the queue, or else the latest placement.
  const chosen = params.get('job') || (feed.waiting[0] ?? feed.placed[0])?.job;
  if (!chosen) {
    return (
      <Empty level={2} title="No matches yet">
        <p>Submit a job to the pool, and this page says where it went and why, or why it waits.</p>
        <CommandLine command="scansion submit -- sleep 30" />
      </Empty>
    );
  }
  return (
    <div className={styles.matches}>
      <div id={CHOSEN_ID} tabIndex={-1} className={styles.column}>
        <ChosenMatch id={chosen} />
      </div>
      <div className={styles.column}>
        <Feed feed={feed} chosen={chosen} />
      </div>
    </div>
  );
}

export function MatchesPage() {
  useDocumentTitle('Matches · Scansion');
  const reply = useTopic({ kind: 'matches' });
  return (
    <>
      <VisuallyHidden component="h1">Where jobs go, and why</VisuallyHidden>
      {!reply && <Loading />}
      {reply && (reply.ok ? <Matches feed={reply.data} /> : <Refused error={reply.error} />)}
    </>
  );
}
