import { Button, Stack } from '@mantine/core';
import type { Host } from '@scansion/protocol';
import { useCanOperate } from '../../api/identity.ts';
import { useNewAgentToken } from '../../api/poolCommands.ts';
import { serverUrl } from '../../api/urls.ts';
import { CommandLine } from '../../ui/Empty.tsx';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import { newTokenName } from './AddHost.tsx';
import { agentCommand } from './agentCommand.ts';

/** What is known of a host that is out of touch, and how to bring it back. */
export function GoneHost({ host }: { host: Host }) {
  const canOperate = useCanOperate();
  const create = useNewAgentToken();
  const made = create.data;
  return (
    <Stack gap={8} align="stretch">
      <Notice tone={host.state === 'offline' ? 'plain' : 'warning'}>
        {host.jobs.length > 0 && 'Its jobs may still be running, so they keep their room and go nowhere else. '}
        What is shown here is its last report. If its agent has stopped, run this there, as the same user and with the
        same SCANSION_HOME:
      </Notice>
      <CommandLine command={agentCommand(serverUrl(), made?.token ?? 'ITS_TOKEN', host)} />
      {made && <Quiet>The new token, {made.name}, is not shown again.</Quiet>}
      {canOperate && !made && (
        <div>
          <Button size="xs" variant="default" loading={create.isPending} onClick={() => create.mutate(newTokenName())}>
            Fill in a new token
          </Button>
        </div>
      )}
      <Refused error={create.error} />
    </Stack>
  );
}
