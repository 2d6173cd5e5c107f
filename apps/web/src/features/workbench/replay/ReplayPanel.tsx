import { Button, SegmentedControl } from '@mantine/core';
import type { JobSummary } from '@scansion/protocol';
import { IconRefresh } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { useReplay } from '../../../api/ruleDrafts.ts';
import { Notice, Refused } from '../../../ui/Notice.tsx';
import { Panel, Quiet } from '../../../ui/Panel.tsx';
import { useUrlState } from '../../../ui/useUrlState.ts';
import { ReplayedJobs } from './ReplayedJobs.tsx';
import styles from './replay.module.css';

interface Props {
  /** The latest text that had no problems. */
  text: string | null;
  isOfEarlierText: boolean;
  savedVersion: number | null;
  job: JobSummary | undefined;
  atSeconds: number | undefined;
  capture: ReactNode;
}

const SCOPES = [
  { value: 'job', label: 'This job' },
  { value: 'all', label: 'Last fifty jobs' },
];

export function ReplayPanel({ text, isOfEarlierText, savedVersion, job, atSeconds, capture }: Props) {
  const [params, change] = useUrlState();
  const isAll = params.get('replay') === 'all';
  // One job follows the typing. Fifty are too much work for that, so they keep their text until asked again.
  const [held, hold] = useState(text);
  if (held !== text && (!isAll || held === null)) hold(text);
  const request = held === null || (!isAll && !job) ? null : { text: held, job: isAll ? undefined : job?.id };
  const replay = useReplay(request, savedVersion);
  const tools = (
    <>
      <SegmentedControl
        size="xs"
        aria-label="What to replay on"
        data={SCOPES}
        value={isAll ? 'all' : 'job'}
        onChange={(scope) => change({ replay: scope === 'all' ? scope : undefined })}
      />
      <Button
        variant={held === text ? 'default' : 'filled'}
        size="xs"
        leftSection={<IconRefresh size={14} />}
        disabled={!request}
        loading={replay.isFetching && (isAll || !replay.data)}
        onClick={() => (held === text ? replay.refetch() : hold(text))}
      >
        Replay again
      </Button>
    </>
  );
  return (
    <Panel title="What it would have advised" aside={tools}>
      <Refused error={replay.error} />
      {!request && <Quiet>{text === null ? 'A rule can be replayed once it has no problems.' : 'Choose a job.'}</Quiet>}
      {request && held !== text && <Notice tone="warning">The draft has changed since this replay.</Notice>}
      {request && replay.data && (
        <div className={styles.result} aria-busy={replay.isPlaceholderData}>
          <ReplayedJobs
            replay={replay.data}
            chosen={{ job: job?.id, atSeconds }}
            subject={isOfEarlierText ? 'The last valid draft' : 'The draft'}
            capture={capture}
          />
        </div>
      )}
      <Quiet>
        A replay claims no gain: the jobs did not follow this advice. Click a moment to inspect it, or use the arrow
        keys; Page Up and Page Down jump between changes.
      </Quiet>
    </Panel>
  );
}
