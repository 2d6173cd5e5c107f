import { Button, Checkbox, Divider, Group, Stack, TextInput } from '@mantine/core';
import { LIMITS, type ViewerLink } from '@scansion/protocol';
import { IconEye, IconEyeOff } from '@tabler/icons-react';
import { useState } from 'react';
import { useLinks, useNewLink, useRevokeLink } from '../../api/links.ts';
import { serverUrl } from '../../api/urls.ts';
import { Ago } from '../../ui/Ago.tsx';
import { CommandLine } from '../../ui/Empty.tsx';
import { LoopbackNotice } from '../../ui/LoopbackNotice.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import { Tag } from '../../ui/Tag.tsx';

function LinkRow({ link: { name, hidesCommands, createdAt, path } }: { link: ViewerLink }) {
  const revoke = useRevokeLink(name);
  const [isAsked, setAsked] = useState(false);
  return (
    <Stack gap={6} role="group" aria-label={name}>
      <Divider />
      <Group gap={8}>
        <strong>{name}</strong>
        <Tag tone={hidesCommands ? 'good' : 'plain'} icon={hidesCommands ? IconEyeOff : IconEye}>
          {hidesCommands ? 'Hides commands' : 'Shows commands'}
        </Tag>
        <Quiet>
          made <Ago at={createdAt} />
        </Quiet>
        <Button
          size="compact-sm"
          variant="default"
          c={isAsked ? 'var(--critical)' : undefined}
          ml="auto"
          loading={revoke.isPending}
          onBlur={() => setAsked(false)}
          onClick={() => (isAsked ? revoke.mutate() : setAsked(true))}
        >
          {isAsked ? 'Revoke, and end its pages' : 'Revoke'}
        </Button>
      </Group>
      <CommandLine command={serverUrl() + path} isLink />
      <Refused error={revoke.error} />
    </Stack>
  );
}

function NewLink() {
  const [name, setName] = useState('');
  const [hidesCommands, setHidesCommands] = useState(true);
  const create = useNewLink();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        create.mutate({ name: name.trim(), hidesCommands }, { onSuccess: () => setName('') });
      }}
    >
      <Stack gap={10}>
        <Group gap={8} align="end">
          <TextInput
            label="Name"
            placeholder="lobby screen"
            flex={1}
            required
            withAsterisk={false}
            data-autofocus
            maxLength={LIMITS.nameLength}
            value={name}
            onChange={(event) => {
              setName(event.currentTarget.value);
              create.reset();
            }}
          />
          <Button type="submit" loading={create.isPending}>
            Make a link
          </Button>
        </Group>
        <Checkbox
          label="Hide command lines and output"
          checked={hidesCommands}
          onChange={(event) => setHidesCommands(event.currentTarget.checked)}
        />
        <Refused error={create.error} />
      </Stack>
    </form>
  );
}

export function Links({ onClose }: { onClose: () => void }) {
  const { data, error } = useLinks();
  return (
    <Stack gap={12}>
      <p>A link opens the wall with no login. It can read every page and change nothing, until it is revoked.</p>
      <NewLink />
      <Refused error={error} />
      {data?.links.toReversed().map((link) => (
        <LinkRow key={link.name} link={link} />
      ))}
      {Boolean(data?.links.length) && <LoopbackNotice />}
      <Button variant="default" ml="auto" onClick={onClose}>
        Close
      </Button>
    </Stack>
  );
}
