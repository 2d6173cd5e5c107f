import { Button, Divider, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { signIn } from '../../api/identity.ts';
import { BASE_PATH } from '../../api/urls.ts';
import { useCommand } from '../../api/useCommand.ts';
import { Brand } from '../../ui/Brand.tsx';
import { CommandLine } from '../../ui/Empty.tsx';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import styles from './session.module.css';

export function Doorway({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className={styles.doorway}>
      <Brand />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

/** A job's link in a log has no ticket. Only what can be an id goes into a command that someone will paste. */
function openCommand(): string {
  const job = /^jobs\/(\w[\w.-]*)$/.exec(window.location.pathname.slice(BASE_PATH.length))?.[1];
  return job ? `scansion open ${job}` : 'scansion open';
}

export function SignIn({ hasLostLink }: { hasLostLink: boolean }) {
  const [token, setToken] = useState('');
  const attempt = useCommand({ mutationFn: signIn, gcTime: 0 });
  return (
    <Doorway title={hasLostLink ? 'This link has ended' : 'Sign in'}>
      {hasLostLink && <Notice tone="warning">It was revoked, or is not whole. Ask an operator for a new one.</Notice>}
      <Quiet>On the machine that runs the server, this opens the dashboard already signed in:</Quiet>
      <CommandLine command={openCommand()} />
      <Divider label="or" />
      <form
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate(token.trim());
        }}
      >
        <TextInput
          type="password"
          label="Token"
          description='Make one with "scansion token create NAME".'
          autoComplete="off"
          value={token}
          onChange={(event) => {
            setToken(event.currentTarget.value);
            attempt.reset();
          }}
          required
          withAsterisk={false}
        />
        <Refused error={attempt.error} />
        <Button type="submit" loading={attempt.isPending}>
          Sign in
        </Button>
      </form>
    </Doorway>
  );
}
