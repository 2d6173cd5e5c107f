import { Button, Group } from '@mantine/core';
import type { Job } from '@scansion/protocol';
import { IconArrowsDiff, IconHistory } from '@tabler/icons-react';
import { type ReactNode, use } from 'react';
import { Link } from 'react-router';
import { PlaybackContext } from '../../api/playback.ts';
import { compareRoute } from '../../api/urls.ts';
import { useUrlState, withChanges } from '../../ui/useUrlState.ts';

/** Other ways to look at a job that has run. */
export function JobLinks({ job, children }: { job: Job; children: ReactNode }) {
  const [params] = useUrlState();
  const isPlayed = use(PlaybackContext) !== null;
  if (job.totals.wallSeconds === 0 && !isPlayed) return children;
  const look = { component: Link, size: 'xs', variant: 'default', c: 'var(--text)' } as const;
  return (
    <Group gap={8}>
      {!isPlayed && job.foldedSeconds === null && (
        <Button {...look} to={`?${withChanges(params, { at: 0 })}`} leftSection={<IconHistory size={15} />}>
          Play back
        </Button>
      )}
      <Button {...look} to={compareRoute(job.id)} leftSection={<IconArrowsDiff size={15} />}>
        Compare
      </Button>
      {children}
    </Group>
  );
}
