import { Button, Group } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { Job } from '@scansion/protocol';
import { IconEyeOff, IconPlayerPause, IconPlayerPlay, IconPlayerStop } from '@tabler/icons-react';
import { memo } from 'react';
import { useControl } from '../../api/jobCommands.ts';
import { Confirmation } from '../../ui/Confirmation.tsx';
import { Refused } from '../../ui/Notice.tsx';
import styles from './job-header.module.css';

const CANCELLING = {
  icon: IconPlayerStop,
  verb: 'Cancel',
  effect: 'Its processes are asked to end, and killed if they do not. What was measured so far is kept.',
  no: 'Keep it running',
  yes: 'Cancel the job',
  colour: 'red.9',
};

const WITHDRAWING = { ...CANCELLING, effect: 'It leaves the queue, and will not run.', no: 'Keep it queued' };

const LEAVING = {
  icon: IconEyeOff,
  verb: 'Stop watching',
  effect: 'Its processes run on. What was measured so far is kept.',
  no: 'Keep watching',
  yes: 'Leave it running',
  colour: undefined,
};

export const JobControls = memo(function JobControls(job: Pick<Job, 'id' | 'name' | 'state' | 'paused' | 'attached'>) {
  const control = useControl(job.id);
  const [confirming, confirmation] = useDisclosure();
  const isQueued = job.state === 'queued';
  const ending = job.attached ? LEAVING : isQueued ? WITHDRAWING : CANCELLING;
  return (
    <>
      <Group gap={8}>
        {!isQueued && (
          <Button
            size="xs"
            variant="default"
            leftSection={job.paused ? <IconPlayerPlay size={15} /> : <IconPlayerPause size={15} />}
            onClick={() => control.mutate(job.paused ? 'continue' : 'pause')}
          >
            {job.paused ? 'Continue' : 'Pause'}
          </Button>
        )}
        <Button size="xs" variant="default" leftSection={<ending.icon size={15} />} onClick={confirmation.open}>
          {ending.verb}
        </Button>
      </Group>
      {control.error && (
        <div className={styles.wide}>
          <Refused error={control.error} />
        </div>
      )}
      <Confirmation
        opened={confirming}
        onClose={confirmation.close}
        question={`${ending.verb} ${job.name}?`}
        {...ending}
        onConfirm={() => control.mutate('cancel')}
      />
    </>
  );
});
