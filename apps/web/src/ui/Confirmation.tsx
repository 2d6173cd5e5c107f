import { Button, Group, Modal, Stack } from '@mantine/core';

interface Props {
  opened: boolean;
  question: string;
  effect: string;
  no: string;
  yes: string;
  colour: string | undefined;
  onClose: () => void;
  onConfirm: () => void;
}

/** Asks before what cannot be undone. The safe answer has the focus. */
export function Confirmation({ opened, question, effect, no, yes, colour, onClose, onConfirm }: Props) {
  return (
    <Modal opened={opened} onClose={onClose} title={<strong>{question}</strong>} withCloseButton={false} centered>
      <Stack>
        <p>{effect}</p>
        <Group justify="end" gap={8}>
          <Button variant="default" onClick={onClose} data-autofocus>
            {no}
          </Button>
          <Button
            color={colour}
            onClick={() => {
              onClose();
              onConfirm();
            }}
          >
            {yes}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
