import { Button, Group } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { isActive, type Job } from '@scansion/protocol';
import { IconEyeOff, IconPlayerPause, IconPlayerPlay, IconPlayerStop } from '@tabler/icons-react';
import { memo } from 'react';
import { useNavigate } from 'react-router';
import { useControl, useRemoveJobs } from '../../api/jobCommands.ts';
import { Confirmation } from '../../ui/Confirmation.tsx';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { RemoveRuns } from '../../ui/RemoveRuns.tsx';
import styles from './job-header.module.css';

const CANCELLING = {
  icon: IconPlayerStop,
  verb: 'Cancel',
  effect: 'Its processes are asked to end, and killed if they do not. What was measured so far is kept.',
  no: 'Keep it running',
  yes: 'Cancel the job',
  colour: 'red.9' as string | undefined,
  underWay: 'Cancelling. Its processes are asked to end, and killed if they do not.',
};

const WITHDRAWING = {
  ...CANCELLING,
  effect: 'It leaves the queue, and will not run.',
  no: 'Keep it queued',
  underWay: 'Taking it out of the queue.',
};

const ABANDONING = {
  ...CANCELLING,
  effect:
    'Its starter is out of touch, so its processes may run on. The job is marked as cancelled, and can then be removed.',
  no: 'Keep it',
  underWay: 'Cancelling.',
};

const LEAVING = {
  icon: IconEyeOff,
  verb: 'Stop watching',
  effect: 'Its processes run on. What was measured so far is kept.',
  no: 'Keep watching',
  yes: 'Leave it running',
  colour: undefined,
  underWay: 'Ending the watch. Its processes run on.',
};

interface Props extends Pick<Job, 'id' | 'name' | 'state' | 'paused' | 'stopped' | 'connected' | 'attached'> {
  isUnwatched: boolean;
}

function endingOf({ state, attached, connected, isUnwatched }: Props) {
  if (state === 'queued') return WITHDRAWING;
  if (state === 'lost') return isUnwatched ? undefined : ABANDONING;
  if (state !== 'running') return undefined;
  if (attached) return LEAVING;
  return connected ? CANCELLING : ABANDONING;
}

export const JobControls = memo(function JobControls(job: Props) {
  const navigate = useNavigate();
  const [pausing, cancelling] = [useControl(job.id), useControl(job.id)];
  const { pathname } = window.location;
  // Erasing may take long enough for the reader to have gone elsewhere.
  const removal = useRemoveJobs(
    ({ removed }) => removed.length > 0 && window.location.pathname === pathname && navigate('/'),
  );
  const [confirming, confirmation] = useDisclosure();
  const ending = endingOf(job);
  const isEnding = ending && (cancelling.isPending || cancelling.isSuccess);
  const error = removal.error ?? cancelling.error ?? pausing.error;
  return (
    <>
      <Group gap={8}>
        {job.state === 'running' && !job.stopped && (
          <Button
            size="xs"
            variant="default"
            leftSection={job.paused ? <IconPlayerPlay size={15} /> : <IconPlayerPause size={15} />}
            disabled={isEnding}
            aria-busy={pausing.isPending}
            onClick={() => pausing.mutate(job.paused ? 'continue' : 'pause')}
          >
            {job.paused ? 'Continue' : 'Pause'}
          </Button>
        )}
        {ending && (
          <Button
            size="xs"
            variant="default"
            leftSection={<ending.icon size={15} />}
            loading={cancelling.isPending}
            onClick={confirmation.open}
          >
            {ending.verb}
          </Button>
        )}
        {!isActive(job) && <RemoveRuns runs={[job]} removal={removal} />}
      </Group>
      {isEnding && (
        <div className={styles.wide} role="status">
          <Notice tone="info">{ending.underWay}</Notice>
        </div>
      )}
      {error && (
        <div className={styles.wide}>
          <Refused error={error} />
        </div>
      )}
      {ending && (
        <Confirmation
          opened={confirming}
          onClose={confirmation.close}
          question={`${ending.verb} ${job.name}?`}
          {...ending}
          onConfirm={() => cancelling.mutate('cancel')}
        />
      )}
    </>
  );
});
