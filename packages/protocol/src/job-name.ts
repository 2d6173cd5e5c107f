// The name of a job that was given none. `sh` and `python3` would tell no jobs apart, so it is that of what they run.
import { baseOf, commandsOfLine, innerOf, isSetting, leadsIn, unquote } from './command-line.ts';
import { LIMITS } from './limits.ts';

/** A farm is known by the program that runs its tasks, and awk's first operand is code, not a file. */
const NAMES_ITSELF = /^(xargs|parallel|g?awk)$/;
const FARM = /^(xargs|parallel)$/;
/** What a line of shell does around its real work. */
const INCIDENTAL = /^(cat|cp|date|echo|find|head|ls|mkdir|mv|printf|rm|seq|sleep|tail|tee|touch|wc|yes)$/;
/** Commands that are the shell's own. */
const BUILT_IN =
  /^(\.|case|cd|done|esac|eval|exit|export|false|fi|for|local|module|read|set|shift|source|test|trap|true|ulimit|umask|unset|wait)$/;
const FILE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_ .+@-]*$/u;
const MOST_DEPTH = 8;

export function defaultName(command: readonly string[]): string {
  const name = (mainProgramOf(command, 0) ?? baseOf(command[0] ?? '')).slice(0, LIMITS.nameLength).trim();
  // No URL can name "." or "..".
  return /^\.{0,2}$/.test(name) ? 'job' : name;
}

/** Whether the name says no more than the command does. Its first word says no more either. */
export function isDefaultName(name: string, command: readonly string[]): boolean {
  return name === defaultName(command) || name === baseOf(command[0] ?? '').slice(0, LIMITS.nameLength);
}

function nameOf(path = ''): string | undefined {
  return FILE_NAME.test(baseOf(path)) ? baseOf(path) : undefined;
}

function mainProgramOf(command: readonly string[], depth: number): string | undefined {
  const own = nameOf(command[0]);
  const inner = depth < MOST_DEPTH && !NAMES_ITSELF.test(own ?? '') ? innerOf(command) : undefined;
  if (inner?.kind === 'command') return mainProgramOf(inner.words, depth + 1) ?? own;
  if (inner?.kind === 'shell-line') return mainProgramOfLine(inner.line, depth + 1) ?? own;
  if (inner?.kind === 'script') return nameOf(inner.path) ?? own;
  if (inner?.kind === 'module') return nameOf(inner.text) ?? own;
  return own;
}

function mainProgramOfLine(line: string, depth: number): string | undefined {
  const names = commandsOfLine(line).flatMap((tokens) => {
    const at = tokens.findIndex((token) => !leadsIn(token) && !isSetting(token));
    // After `N=$(nproc --all)`, the next word is no command.
    if (at < 0 || tokens.slice(0, at).some((token) => /\$\([^)]*$|^[^`]*`[^`]*$/.test(token))) return [];
    const [first = '', ...rest] = tokens.slice(at);
    const program = unquote(first.replace(/^\(+|\)+$/g, ''));
    return BUILT_IN.test(program) ? [] : (mainProgramOf([program, ...rest.map(unquote)], depth) ?? []);
  });
  return names.find((name) => FARM.test(name)) ?? names.find((name) => !INCIDENTAL.test(name)) ?? names[0];
}
