// Runs a job under a starter of its own, as `scansion run` would.
import { type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { COMMAND_PATH } from '@scansion/client/installation';
import { labelFlags, messageOf, Refusal } from '@scansion/protocol';

export const INTERRUPTED = 128 + constants.signals.SIGINT;

interface ChildOptions {
  directory?: string;
  env?: Record<string, string>;
  stdio: StdioOptions;
}

let hasBeenInterrupted = false;

/** Whether a signal asked us to end while a child ran. */
export const wasInterrupted = () => hasBeenInterrupted;

/** Answers with its status, as a shell would. Ctrl-C reaches it by itself, and SIGTERM is passed on. */
export async function runChild(
  [program = '', ...args]: string[],
  { directory, env, stdio }: ChildOptions,
): Promise<number> {
  const child = spawn(program, args, {
    cwd: directory,
    env: { ...process.env, ...(directory && { PWD: directory }), ...env },
    stdio,
  });
  const hear = (signal: NodeJS.Signals) => {
    hasBeenInterrupted = true;
    if (signal === 'SIGTERM') child.kill(signal);
  };
  process.on('SIGINT', hear).on('SIGTERM', hear);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    throw new Refusal('unavailable', `Cannot start ${program}: ${messageOf(error)}`);
  } finally {
    process.off('SIGINT', hear).off('SIGTERM', hear);
  }
}

export interface Run {
  name: string;
  labels: Record<string, string>;
  flags: string[];
  command: string[];
}

export const wordsToRun = ({ name, labels, flags, command }: Run) => [
  'run',
  '--name',
  name,
  ...labelFlags(labels),
  ...flags,
  '--',
  ...command,
];

export const runWatched = (run: Run, options: ChildOptions) =>
  runChild([process.execPath, COMMAND_PATH, ...wordsToRun(run)], options);
