import { Button, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Dialog } from './Dialog.tsx';

interface Props {
  opened: boolean;
  question: string;
  effect: string;
  no: string;
  yes: string;
  colour: string | undefined;
  onClose: () => void;
  onConfirm: () => void;
  /** What would change, in detail. */
  children?: ReactNode;
}

/** Asks before what cannot be undone. The safe answer has the focus. */
export function Confirmation({ opened, question, effect, no, yes, colour, onClose, onConfirm, children }: Props) {
  return (
    <Dialog opened={opened} onClose={onClose} title={question} size={children ? 860 : undefined}>
      <Stack>
        <p>{effect}</p>
        {children}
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
    </Dialog>
  );
}
