// Which ways to the jobserver's slots a command is given. A variable that it does not need could change what it does.
import { basename } from 'node:path';
import { locate } from '../../process/command.ts';
import { readHead } from '../../process/file-head.ts';
import type { Inheritance } from '../../process/inheritance.ts';
import { jobserverOf } from './makeflags.ts';

const MOST_SCRIPT_BYTES = 256 * 1024;
const MOST_PROGRAM_BYTES = 16 * 1024 * 1024;
/** A script is the command itself, or follows its interpreter and a wrapper or two. */
const SCRIPT_WORDS = 6;

/** How MAKEFLAGS names the pipe. make before 4.4 dies of a name, and ninja reads nothing else. */
type Way = 'descriptors' | 'name' | 'both' | 'none';

export const startsWithMake = ([first = '']: readonly string[]) => /^g?make$/.test(basename(first));

/** One that is not set reads as empty. */
export function inheritedVariable({ environment }: Inheritance, name: string): string {
  const entry = environment.map(String).find((one) => one.startsWith(`${name}=`));
  return entry?.slice(name.length + 1) ?? '';
}

/** Whether a program's file holds this text, which tells what it can do without running it. Undefined if it is closed. */
export function programHas(path: string, text: string): boolean | undefined {
  return readHead(path, MOST_PROGRAM_BYTES)?.includes(text);
}

function readsFifo(make: string): boolean {
  const path = locate(make);
  return path !== undefined && programHas(path, 'jobserver-style') === true;
}

/** The command line, and the scripts that it names, less their comments. */
export function textOf(command: readonly string[]): string {
  const paths = command.slice(0, SCRIPT_WORDS).map((word, at) => (at === 0 ? locate(word) : undefined) ?? word);
  const scripts = paths.flatMap((path, at) => {
    const head = readHead(path, MOST_SCRIPT_BYTES);
    const isScript = head?.toString('latin1', 0, 2) === '#!' || /sh$/.test(command[at - 1] ?? '');
    return head && isScript && basename(path) !== 'parallel' ? head.toString('latin1').replace(/^\s*#.*/gm, '') : [];
  });
  return [...command, ...scripts].join('\n');
}

export function planOffer(command: readonly string[], makeflags: string): Way {
  const [first = ''] = command;
  if (basename(first) === 'parallel') return 'none';
  // make passes the pipe on as it got it, so a ninja in a recipe has the slots only if make had them by name.
  const knowsNames =
    jobserverOf(makeflags)?.startsWith('fifo:') || (startsWithMake(command) && [first, 'make'].every(readsFifo));
  if (knowsNames) return 'name';
  return /\b(ninja|cmake|meson)\b/.test(textOf(command)) ? 'both' : 'descriptors';
}
