import { Button } from '@mantine/core';
import { IconLink } from '@tabler/icons-react';
import { useCanOperate } from '../../api/identity.ts';
import { Dialog } from '../../ui/Dialog.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { Links } from './Links.tsx';

export function LinksButton() {
  const [params, change] = useUrlState();
  if (!useCanOperate()) return null;
  const close = () => change({ share: undefined });
  return (
    <>
      <Button
        variant="default"
        size="xs"
        leftSection={<IconLink size={15} />}
        onClick={() => change({ share: 'wall' })}
      >
        Share the wall
      </Button>
      <Dialog opened={params.has('share')} onClose={close} title="Viewer links" size="lg">
        <Links onClose={close} />
      </Dialog>
    </>
  );
}
