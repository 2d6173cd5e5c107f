// Times one run of a user's command.
import { spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { formatSeconds } from '@scansion/protocol';
import type { Outcome, Task } from './task.ts';

const NOTE_CHARS = 300;
/** A process that it left behind may hold its standard error open. */
const DRAIN_MS = 100;

const failed = (note: string): Outcome => ({ score: null, note });

/** Whatever is still running afterwards is the caller's to end. */
export function timeApplication(task: Extract<Task, { kind: 'application' }>): Promise<Outcome> {
  const { command, directory, limitSeconds } = task;
  const [program = '', ...args] = command;
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    return Promise.resolve(failed(`There is no folder ${directory} on this host.`));
  }
  return new Promise((resolve) => {
    const startedAt = performance.now();
    const env = { ...process.env, PWD: directory };
    const child = spawn(program, args, { cwd: directory, env, stdio: ['ignore', 'ignore', 'pipe'] });
    let said = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      said = (said + text).slice(-NOTE_CHARS);
    });
    child.on('error', ({ code }: NodeJS.ErrnoException) =>
      resolve(failed(`${program}: ${code === 'ENOENT' ? 'command not found' : `cannot run (${code})`} on this host.`)),
    );
    child.on('exit', async (code, signal) => {
      const seconds = (performance.now() - startedAt) / 1000;
      if (code === 0) return resolve({ score: 3600 / seconds, note: null });
      await delay(DRAIN_MS);
      resolve(failed(`It ${signal ? `died of ${signal}` : `exited with status ${code}`}. ${said.trim()}`.trim()));
    });
    const overdue = `It was stopped after ${formatSeconds(limitSeconds)}. Register a shorter run.`;
    setTimeout(() => resolve(failed(overdue)), limitSeconds * 1000);
  });
}
