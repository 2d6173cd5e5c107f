// Which ways to the jobserver's slots a command is given. A variable that it does not need could change what it does.
import { basename } from 'node:path';
import { locate } from '../process/command.ts';
import { readHead } from '../process/file-head.ts';
import { jobserverOf, readJobsOption } from './makeflags.ts';

const MOST_SCRIPT_BYTES = 256 * 1024;
const MOST_PROGRAM_BYTES = 16 * 1024 * 1024;
/** A script is the command itself, or follows its interpreter and a wrapper or two. */
const SCRIPT_WORDS = 6;

export interface SlotOffer {
  /** How MAKEFLAGS names the pipe. make before 4.4 dies of a name, and ninja reads nothing else. */
  make: 'descriptors' | 'name' | 'both' | 'none';
  parallel: boolean;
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
function textOf(command: readonly string[]): string {
  const paths = command.slice(0, SCRIPT_WORDS).map((word, at) => (at === 0 ? locate(word) : undefined) ?? word);
  const scripts = paths.flatMap((path, at) => {
    const head = readHead(path, MOST_SCRIPT_BYTES);
    const isScript = head?.toString('latin1', 0, 2) === '#!' || /sh$/.test(command[at - 1] ?? '');
    return head && isScript && basename(path) !== 'parallel' ? head.toString('latin1').replace(/^\s*#.*/gm, '') : [];
  });
  return [...command, ...scripts].join('\n');
}

export function planOffer(command: readonly string[], readVariable: (name: string) => string): SlotOffer {
  const [first = ''] = command;
  const [program, text] = [basename(first), textOf(command)];
  const isMake = /^g?make$/.test(program);
  // Our --jobs would outrank the job's own in PARALLEL, and let several at once through the lock that `sem` is.
  const setsOwnLimit =
    /\bsem\b|--semaphore|\bPARALLEL=/.test(text) || readJobsOption(readVariable('PARALLEL').split(/\s+/)) !== undefined;
  const parallel = !isMake && /\b(env_)?parallel\b/.test(text) && !setsOwnLimit;
  if (program === 'parallel') return { make: 'none', parallel };
  // make passes the pipe on as it got it, so a ninja in a recipe has the slots only if make had them by name.
  const knowsNames =
    jobserverOf(readVariable('MAKEFLAGS'))?.startsWith('fifo:') || (isMake && [first, 'make'].every(readsFifo));
  if (knowsNames) return { make: 'name', parallel };
  return { make: /\b(ninja|cmake|meson)\b/.test(text) ? 'both' : 'descriptors', parallel };
}
