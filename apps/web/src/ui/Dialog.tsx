import { Modal, type ModalProps } from '@mantine/core';

/** It has no close button, so its children need one. */
export function Dialog({ title, ...props }: ModalProps) {
  return <Modal title={<strong>{title}</strong>} withCloseButton={false} centered {...props} />;
}
