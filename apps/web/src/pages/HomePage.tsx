import { VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { NotifySwitch } from '../features/alerts/NotifySwitch.tsx';
import { HostIdleness } from '../features/host/HostIdleness.tsx';
import { JobList } from '../features/job-list/JobList.tsx';
import { LinksButton } from '../features/links/LinksButton.tsx';
import { Attention } from '../features/overview/Attention.tsx';
import { Lately } from '../features/overview/Lately.tsx';
import { useTopic } from '../live/useTopic.ts';
import { Refused } from '../ui/Notice.tsx';
import styles from './HomePage.module.css';

function Summary() {
  const reply = useTopic({ kind: 'overview' });
  if (!reply) return <div className={styles.awaited} />;
  if (!reply.ok) return <Refused error={reply.error} />;
  return (
    <div className={styles.summary}>
      <Attention overview={reply.data}>
        <NotifySwitch />
        <LinksButton />
      </Attention>
      <Lately overview={reply.data} />
    </div>
  );
}

export function HomePage() {
  useDocumentTitle('Overview · Scansion');
  return (
    <>
      <VisuallyHidden component="h1">Overview</VisuallyHidden>
      <Summary />
      <JobList />
      <HostIdleness />
    </>
  );
}
