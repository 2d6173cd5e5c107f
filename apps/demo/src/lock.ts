// One demo at a time for a home, and a process that clears up if it is killed.
import { spawn } from 'node:child_process';
import { mkdirSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { HOME, makeHome } from '@scansion/client/home';
import { COMMAND_PATH } from '@scansion/client/installation';
import { readIfAlive } from '@scansion/procfs';
import { isInTouch, Refusal } from '@scansion/protocol';
import { tryLock } from '@scansion/starter/system';
import { removeAll } from './cleanup.ts';
import { DEMO_DIRECTORY, readDemoHosts } from './names.ts';
import { childEnvironment, listProcesses } from './processes.ts';

export async function clearUp(): Promise<void> {
  await removeAll();
  rmSync(DEMO_DIRECTORY, { recursive: true, force: true, maxRetries: 5 });
}

/** Another home's demo on the same server has the same marks, and must not be removed. */
async function refuseIfShared(): Promise<void> {
  const [host] = (await readDemoHosts()).filter(isInTouch);
  if (!host || listProcesses().some(readIfAlive)) return;
  throw new Refusal('conflict', `A demo on ${host.machine} is using this server. End it with Ctrl-C first.`);
}

/** Clears what an earlier demo left. Returns the function that clears up again, and ends the process that waits to. */
export async function lockDemo(): Promise<() => Promise<void>> {
  makeHome();
  mkdirSync(DEMO_DIRECTORY, { recursive: true });
  const lock = openSync(join(DEMO_DIRECTORY, 'lock'), 'a');
  if (!tryLock(lock)) {
    throw new Refusal('conflict', `A demo of ${HOME} is running, or still clearing up. End it with Ctrl-C first.`);
  }
  await refuseIfShared();
  await removeAll();
  // The shell's input ends when this process does, however it ends. It shares the lock until it has done.
  const words = ['-c', 'read -r _; exec "$@"', 'sh', process.execPath, COMMAND_PATH, 'demo-clear'];
  const cleaner = spawn('/bin/sh', words, {
    cwd: '/',
    env: childEnvironment(),
    stdio: ['pipe', 'ignore', 'ignore', lock],
    detached: true,
  });
  return async () => {
    await clearUp();
    cleaner.kill('SIGKILL');
  };
}
