import { Button, Group, Modal, Stack } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { IconPlayerPause, IconPlayerPlay, IconPlayerStop } from '@tabler/icons-react';
import { memo } from 'react';
import { useControl } from '../../api/jobCommands.ts';
import { Refused } from '../../ui/Notice.tsx';
import styles from './job-header.module.css';

export const JobControls = memo(function JobControls(job: { id: string; name: string; paused: boolean }) {
  const control = useControl(job.id);
  const [confirming, confirmation] = useDisclosure();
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
        <Button size="xs" variant="default" leftSection={<IconPlayerStop size={15} />} onClick={confirmation.open}>
          Cancel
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
        title={<strong>Cancel {job.name}?</strong>}
        withCloseButton={false}
        centered
      >
        <Stack>
          <p>Its processes are asked to end, and killed if they do not. What was measured so far is kept.</p>
          <Group justify="end" gap={8}>
            <Button variant="default" onClick={confirmation.close} data-autofocus>
              Keep it running
            </Button>
            <Button
              color="red.9"
              onClick={() => {
                confirmation.close();
                control.mutate('cancel');
              }}
            >
              Cancel the job
            </Button>
          </Group>
        </Stack>
      </Modal>
    </>
  );
});
