// The settings of a sweep, from what was typed after each --vary.
import { LIMITS, Refusal, SWEEP_LIMITS } from '@scansion/protocol';
import { InvalidArgumentError } from 'commander';

export type Varied = Record<string, string[]>;
export type Values = Record<string, string>;

const RANGE = /^(-?\d{1,9})\.\.(-?\d{1,9})(?:\.\.([1-9]\d{0,8}))?$/;
const TOO_MANY = `A sweep has at most ${SWEEP_LIMITS.settings} settings.`;

function expand(item: string): string[] {
  const [, from, to, step = '1'] = RANGE.exec(item) ?? [];
  if (from === undefined) return [item];
  const length = Math.floor(Math.abs(Number(to) - Number(from)) / Number(step)) + 1;
  if (length > SWEEP_LIMITS.settings) throw new InvalidArgumentError(TOO_MANY);
  return Array.from({ length }, (_, at) =>
    String(Number(from) + at * Number(step) * Math.sign(Number(to) - Number(from))),
  );
}

export function readVaried(text: string, earlier: Varied = {}): Varied {
  const [, name = '', list] = /^\s*([A-Za-z_]\w{0,99})\s*=(.*)$/s.exec(text) ?? [];
  if (list === undefined)
    throw new InvalidArgumentError('Write NAME=A,B,C, such as threads=1,2,4, or a range, such as threads=1..16.');
  if (Object.hasOwn(earlier, name))
    throw new InvalidArgumentError(`${name} is varied twice. Give all its values in one list.`);
  if (Object.keys(earlier).length >= SWEEP_LIMITS.names)
    throw new InvalidArgumentError(`A sweep varies at most ${SWEEP_LIMITS.names} names.`);
  const items = list.split(/(?<!\\),/).map((item) => item.trim().replaceAll('\\,', ','));
  if (items.includes(''))
    throw new InvalidArgumentError('A value is empty. Write a comma that is part of a value as \\,');
  if (items.some(({ length }) => length > LIMITS.nameLength))
    throw new InvalidArgumentError(`A value has at most ${LIMITS.nameLength} characters.`);
  return { ...earlier, [name]: [...new Set(items.flatMap(expand))] };
}

/** The last name changes fastest. */
export function combine(varied: Varied, runsEach: number): Values[] {
  const count = Object.values(varied).reduce((product, { length }) => product * length, 1);
  if (count > SWEEP_LIMITS.settings) throw new Refusal('too-large', `${TOO_MANY} This one has ${count}.`);
  if (count * runsEach > SWEEP_LIMITS.runs)
    throw new Refusal('too-large', `A sweep has at most ${SWEEP_LIMITS.runs} runs. This one has ${count * runsEach}.`);
  return Object.entries(varied).reduce<Values[]>(
    (settings, [name, values]) => settings.flatMap((setting) => values.map((value) => ({ ...setting, [name]: value }))),
    [{}],
  );
}

/** `${NAME}` is the shell's own. */
const PLACEHOLDER = /(?<!\$)\{([A-Za-z_]\w*)\}/g;

const namesIn = (words: readonly string[]) =>
  words.flatMap((word) => Array.from(word.matchAll(PLACEHOLDER), ([, name]) => name as string));

export const fill = (word: string, values: Values) =>
  word.replace(PLACEHOLDER, (whole, name) => (Object.hasOwn(values, name) ? (values[name] as string) : whole));

/** The names that stand in no argument. */
export function variablesOf(command: readonly string[], values: Values): Values {
  const used = namesIn(command);
  for (const name of Object.keys(values).filter((each) => !used.includes(each))) {
    const near = used.find((other) => other.toLowerCase() === name.toLowerCase() && !Object.hasOwn(values, other));
    if (near) throw new Refusal('bad-input', `The command has {${near}}, and --vary has ${name}. Write them alike.`);
  }
  return Object.fromEntries(Object.entries(values).filter(([name]) => !used.includes(name)));
}
