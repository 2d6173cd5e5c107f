// Finds a command as a shell would. Words are bytes, since a file name need not be valid UTF-8.

import { accessSync, constants, statSync } from 'node:fs';
import { maskText } from '@scansion/protocol';
import { readHead } from './file-head.ts';

/** The command could not be started. `exitCode` is what a shell would give. */
export class CannotRun extends Error {
  readonly exitCode: 126 | 127;

  constructor(exitCode: 126 | 127, message: string) {
    super(message);
    this.exitCode = exitCode;
  }
}

export interface Executable {
  path: Buffer;
  argv: Buffer[];
}

function inspect(path: Buffer): 'runnable' | 'missing' | 'directory' | 'denied' {
  try {
    if (statSync(path).isDirectory()) return 'directory';
  } catch {
    return 'missing';
  }
  try {
    accessSync(path, constants.X_OK);
    return 'runnable';
  } catch {
    return 'denied';
  }
}

/** Text with no `#!` line, which shells and `execvp` hand to /bin/sh. */
function isBareScript(path: Buffer): boolean {
  const head = readHead(path, 80);
  return head !== undefined && !head.includes(0) && head.toString('latin1', 0, 2) !== '#!';
}

/** `asTyped` shows how the user would give another command in its place. */
export function findExecutable(argv: Buffer[], asTyped = (line: string) => `scansion run -- ${line}`): Executable {
  const [name = Buffer.alloc(0), ...rest] = argv;
  const isPath = name.includes('/');
  const directories = (process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin').split(':');
  const candidates = isPath ? [name] : directories.map((dir) => Buffer.concat([Buffer.from(`${dir || '.'}/`), name]));
  const path = candidates.find((candidate) => inspect(candidate) === 'runnable');
  if (path) {
    const shell = Buffer.from('/bin/sh');
    return isBareScript(path) ? { path: shell, argv: [shell, path, ...rest] } : { path, argv };
  }
  const denied = candidates.find((candidate) => inspect(candidate) === 'denied');
  if (denied) throw new CannotRun(126, `${denied}: permission denied. Make it executable with chmod +x.`);
  if (isPath && inspect(name) === 'directory') throw new CannotRun(126, `${name}: is a directory. Name a program.`);
  // It may be a setting or a whole line, and what is said here can end in a log or in the store.
  const shown = maskText(name.toString());
  if (/^\w+=/.test(shown)) {
    throw new CannotRun(127, `${shown}: command not found. To set a variable, use: ${asTyped(`env ${shown} COMMAND`)}`);
  }
  const fix = name.includes(' ')
    ? `To run a line of shell, use: ${asTyped("sh -c 'LINE'")}`
    : isPath
      ? 'Check the path.'
      : 'Check its spelling and PATH, or give its full path.';
  throw new CannotRun(127, `${shown}: command not found. ${fix}`);
}

/** The program's file, as a shell would find it. */
export function locate(program: string): string | undefined {
  try {
    const { argv, path } = findExecutable([Buffer.from(program)]);
    // A script with no `#!` line comes back as the shell's argument.
    return String(argv[1] ?? path);
  } catch {
    return undefined;
  }
}
