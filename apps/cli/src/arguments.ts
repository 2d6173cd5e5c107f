// Readers for what people type after a flag.
import { parseSize } from '@scansion/pool/sizes';
import { type KnobValue, LIMITS, messageOf } from '@scansion/protocol';
import { InvalidArgumentError } from 'commander';
import { split } from 'shlex';

export function readPort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) {
    throw new InvalidArgumentError('Give a number from 1 to 65535, or 0 for any free port.');
  }
  return Number(text);
}

/** As `/a/b`, whichever slashes were typed, or empty for the root. */
export function readBasePath(text: string): string {
  const steps = text.trim().split('/').filter(Boolean);
  if (text.length > LIMITS.nameLength || steps.some((step) => !/^[\w.~@+-]+$/.test(step) || /^\.\.?$/.test(step))) {
    throw new InvalidArgumentError('Give only the path, such as /tools/scansion, in letters, digits and . _ ~ @ + -');
  }
  // A request may come with the base path or without it, and these would read both ways.
  if (['api', 'assets', 'socket.io', 'healthz', 'metrics'].includes(steps[0] ?? '')) {
    throw new InvalidArgumentError(`The server uses /${steps[0]} itself. Start the path with another name.`);
  }
  return steps.map((step) => `/${step}`).join('');
}

export function readCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}

export function readSize(text: string): number {
  try {
    return parseSize(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

export function readPath(text: string): string {
  if (text === '' || text === '-') throw new InvalidArgumentError('Give the name of a file or a folder.');
  return text;
}

export function readDays(text: string): number {
  const days = Number(/^(\d*\.?\d+) ?(d|days?)?$/i.exec(text.trim())?.[1]);
  if (!(days > 0)) throw new InvalidArgumentError('Give a number of days above 0, such as 90 or 0.5.');
  return days;
}

export function readDiskSize(text: string): number {
  const bytes = readSize(text);
  if (bytes < 16 * 2 ** 20) throw new InvalidArgumentError('Give at least 16M: an empty store takes a few.');
  return bytes;
}

export function readPid(text: string): number {
  if (!/^\s*\d+\s*$/.test(text) || Number(text) < 1 || Number(text) >= 2 ** 31) {
    throw new InvalidArgumentError("Give one process's id, a whole number from 1 up, as ps or pgrep prints it.");
  }
  return Number(text);
}

export function readProfileSeconds(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text) || Number(text) < 1 || Number(text) > LIMITS.profileSeconds) {
    throw new InvalidArgumentError(`Give a number of seconds from 1 to ${LIMITS.profileSeconds}.`);
  }
  return Number(text);
}

/** Splits a command into words as a shell would, and expands nothing. */
export function readTool(text: string, earlier: string[][] = []): string[][] {
  let words: string[];
  try {
    words = split(text);
  } catch {
    throw new InvalidArgumentError('It ends inside quotes, or after a backslash. Close the quote, or escape it.');
  }
  if (!words[0]) throw new InvalidArgumentError("Give a command, such as 'strace -f -o trace.txt -p {pid}'.");
  return [...earlier, words];
}

export function readName(text: string): string {
  if (text.trim() === '' || text.length > LIMITS.nameLength) {
    throw new InvalidArgumentError(`Give 1 to ${LIMITS.nameLength} characters.`);
  }
  // In an address, these would mean a folder.
  if (text === '.' || text === '..') throw new InvalidArgumentError('A name cannot be . or .. alone.');
  return text;
}

export function readLabel(text: string, labels: Record<string, string> = {}): Record<string, string> {
  const [, key, value = ''] = text.match(/^([^=]+)=(.*)$/s) ?? [];
  if (!key || Math.max(key.length, value.length) > LIMITS.nameLength) {
    throw new InvalidArgumentError(`Write KEY=VALUE, each of at most ${LIMITS.nameLength} characters.`);
  }
  if (Object.keys(labels).length >= LIMITS.labels) {
    throw new InvalidArgumentError(`A job has at most ${LIMITS.labels} labels.`);
  }
  return { ...labels, [key]: value };
}

export function readVariable(text: string, variables: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = text.match(/^([^=]+)=(.*)$/s) ?? [];
  if (!name) throw new InvalidArgumentError('Write NAME=VALUE, such as OMP_NUM_THREADS=4.');
  return { ...variables, [name]: value };
}

export interface Setting {
  knob: string;
  value: KnobValue;
}

export function readSetting(text: string): Setting {
  const [, knob, value = ''] = text.trim().match(/^([^=\s]+)\s*=\s*(.+)$/) ?? [];
  if (knob?.toLowerCase() === 'affinity') return { knob, value };
  if (knob?.toLowerCase() === 'chunk' && value.toLowerCase() === 'factoring') return { knob, value: 0 };
  if (knob && /^[-+]?\d+(\.\d+)?$/.test(value)) return { knob, value: Number(value) };
  throw new InvalidArgumentError('Write KNOB=NUMBER, such as workers=4; or affinity=0-3, or chunk=factoring.');
}

export function readBound(text: string, bounds: Record<string, number> = {}): Record<string, number> {
  const { knob, value } = readSetting(text);
  if (
    !/^[A-Za-z][\w.-]{0,99}$/.test(knob) ||
    typeof value !== 'number' ||
    !Number.isInteger(value) ||
    value < 1 ||
    value > 1e9
  ) {
    throw new InvalidArgumentError('Write KNOB=COUNT, with a whole number from 1 up, such as workers=12.');
  }
  return { ...bounds, [knob.replace(/^[^.]+/, (kind) => kind.toLowerCase())]: value };
}

/** Each slot is a byte in a pipe, and the least that a pipe holds is 4,096. */
export function readSlots(text: string): number {
  if (readCount(text) > 4096) throw new InvalidArgumentError('Give at most 4096.');
  return Number(text);
}

export const collect = (text: string, earlier: string[] = []) => [...earlier, text];

export function readChoice(choices: readonly string[]): (text: string) => string {
  return (text) => {
    if (!choices.includes(text.toLowerCase())) throw new InvalidArgumentError(`Choose from: ${choices.join(', ')}.`);
    return text.toLowerCase();
  };
}

/** As a share. A bare 0.1 could mean either, so it needs its sign. */
export function readPercent(text: string): number {
  const [, amount] = /^(\d{1,4}(?:\.\d+)?(?= ?%$)|[1-9]\d{0,3}$)/.exec(text.trim()) ?? [];
  if (amount === undefined) throw new InvalidArgumentError('Give a percentage, such as 10%.');
  return Number(amount) / 100;
}

/** A launcher, a peer or `any`. Only the server knows its peers. */
export const readPlace = (text: string) => readName(text).toLowerCase();
