import { Button, Group, Stack, TextInput } from '@mantine/core';
import { formatCommand, LIMITS } from '@scansion/protocol';
import { IconServerSpark } from '@tabler/icons-react';
import { useState } from 'react';
import { useCanOperate } from '../../api/identity.ts';
import { useNewAgentToken } from '../../api/poolCommands.ts';
import { serverUrl } from '../../api/urls.ts';
import { Dialog } from '../../ui/Dialog.tsx';
import { CommandLine } from '../../ui/Empty.tsx';
import { LoopbackNotice } from '../../ui/LoopbackNotice.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { agentCommand } from './agentCommand.ts';

/** A token's name must be new, and few people care what it is. */
export const newTokenName = () => `agent-${Math.random().toString(36).slice(2, 6)}`;

export function AddHostButton() {
  const [, change] = useUrlState();
  if (!useCanOperate()) return null;
  return (
    <Button variant="default" leftSection={<IconServerSpark size={17} />} onClick={() => change({ add: 'host' })}>
      Add a host
    </Button>
  );
}

function Invitation({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState(newTokenName);
  const create = useNewAgentToken();
  const made = create.data;
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (made) onClose();
        else create.mutate(name.trim());
      }}
    >
      <Stack gap={12}>
        {made ? (
          <>
            <p>Run this on each host, with the same version of Scansion. It appears here as it joins.</p>
            <CommandLine command={agentCommand(serverUrl(), made.token)} />
            <Quiet>
              The token is not shown again. To withdraw it, run{' '}
              <code>{formatCommand(['scansion', 'token', 'revoke', made.name])}</code>.
            </Quiet>
          </>
        ) : (
          <TextInput
            label="Name of the token"
            description="A host joins with one command, which holds a new token. Several hosts can share it."
            required
            withAsterisk={false}
            maxLength={LIMITS.nameLength}
            value={name}
            onChange={(event) => {
              setName(event.currentTarget.value);
              create.reset();
            }}
          />
        )}
        <LoopbackNotice />
        <Refused error={create.error} />
        <Group justify="end" gap={8}>
          {!made && (
            <Button variant="default" onClick={onClose}>
              Close
            </Button>
          )}
          <Button type="submit" data-autofocus>
            {made ? 'Done' : 'Make the command'}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

export function AddHostDialog() {
  const [params, change] = useUrlState();
  const canOperate = useCanOperate();
  const close = () => change({ add: undefined });
  return (
    <Dialog
      opened={canOperate && params.has('add')}
      onClose={close}
      title="Add a host"
      size="lg"
      closeOnClickOutside={false}
    >
      <Invitation onClose={close} />
    </Dialog>
  );
}
