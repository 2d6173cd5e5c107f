import { Button, Group, Modal, Stack } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { Job } from '@scansion/protocol';
import { IconEyeOff, IconPlayerPause, IconPlayerPlay, IconPlayerStop } from '@tabler/icons-react';
import { memo } from 'react';
import { useControl } from '../../api/jobCommands.ts';
import { Refused } from '../../ui/Notice.tsx';
import styles from './job-header.module.css';

const CANCELLING = {
  icon: IconPlayerStop,
  verb: 'Cancel',
  effect: 'Its processes are asked to end, and killed if they do not.',
  no: 'Keep it running',
  yes: 'Cancel the job',
  colour: 'red.9',
};

const LEAVING = {
  icon: IconEyeOff,
  verb: 'Stop watching',
  effect: 'Its processes run on.',
  no: 'Keep watching',
  yes: 'Leave it running',
  colour: undefined,
};

export const JobControls = memo(function JobControls(job: Pick<Job, 'id' | 'name' | 'paused' | 'attached'>) {
  const control = useControl(job.id);
  const [confirming, confirmation] = useDisclosure();
  const ending = job.attached ? LEAVING : CANCELLING;
  return (
    <>
      <Group gap={8}>
        <Button
          size="xs"
          variant="default"
          leftSection={job.paused ? <IconPlayerPlay size={15} /> : <IconPlayerPause size={15} />}
          onClick={() => control.mutate(job.paused ? 'continue' : 'pause')}
        >
          {job.paused ? 'Continue' : 'Pause'}
        </Button>
        <Button size="xs" variant="default" leftSection={<ending.icon size={15} />} onClick={confirmation.open}>
          {ending.verb}
        </Button>
      </Group>
      {control.error && (
        <div className={styles.wide}>
          <Refused error={control.error} />
        </div>
      )}
      <Modal
        opened={confirming}
        onClose={confirmation.close}
        title={
          <strong>
            {ending.verb} {job.name}?
          </strong>
        }
        withCloseButton={false}
        centered
      >
        <Stack>
          <p>{ending.effect} What was measured so far is kept.</p>
          <Group justify="end" gap={8}>
            <Button variant="default" onClick={confirmation.close} data-autofocus>
              {ending.no}
            </Button>
            <Button
              color={ending.colour}
              onClick={() => {
                confirmation.close();
                control.mutate('cancel');
              }}
            >
              {ending.yes}
            </Button>
          </Group>
        </Stack>
      </Modal>
    </>
  );
});
