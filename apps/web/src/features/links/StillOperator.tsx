import { Button, Group, Stack } from '@mantine/core';
import { signOut, useIdentity } from '../../api/identity.ts';
import { Dialog } from '../../ui/Dialog.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';

/** For an operator who has opened a viewer link: they may be trying it, or setting up the screen that it is for. */
export function StillOperator() {
  const [params, change] = useUrlState();
  const identity = useIdentity().data;
  const stay = () => change({ link: undefined }, { replace: true });
  return (
    <Dialog
      opened={params.has('link') && identity?.role === 'operator'}
      onClose={stay}
      title={`You are still signed in as ${identity?.name}`}
      size="lg"
    >
      <Stack>
        <p>
          So this browser can change jobs and sees everything, which the viewer link cannot. To try the link, open it in
          a private window. To leave this screen to others, sign out; <code>scansion open</code> signs you in again.
        </p>
        <Group justify="end" gap={8}>
          <Button variant="default" onClick={signOut}>
            Sign out and use the link
          </Button>
          <Button onClick={stay} data-autofocus>
            Stay signed in
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
