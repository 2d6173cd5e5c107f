// Changes one program's words in a command, also behind a wrapper or in a line of shell. All else stays as it was typed.
import { baseOf, commandsOfLine, formatCommand, innerOf, leadsIn, unquote } from '@scansion/protocol';

const ASSIGNMENT = /^([A-Za-z_]\w*)=/;
const MOST_DEPTH = 8;

interface Word {
  text: string;
  /** Its place among the arguments and, for a word of a line of shell, in that line. */
  argument: number;
  span?: [from: number, to: number];
}

interface Invocation {
  name: string;
  /** From its name up to the command that it runs, if it runs one. */
  words: Word[];
  inner: string | undefined;
}

export interface CommandChange {
  programs: readonly string[];
  remove: readonly string[];
  add: readonly string[];
  use: string | undefined;
}

function wordsOfLine({ text: line, argument }: Word): Word[][] {
  // The lines of a here-document are no commands.
  if (line.includes('<<')) return [];
  let at = 0;
  return commandsOfLine(line).map((tokens) =>
    tokens.map((token): Word => {
      const from = line.indexOf(token, at);
      at = from + token.length;
      return { text: unquote(token), argument, span: [from, at] };
    }),
  );
}

/** Assignments before a program's name come as an invocation with no name. */
function walk(words: Word[], depth: number): Invocation[] {
  const found = words.findIndex(({ text }) => !ASSIGNMENT.test(text) && !leadsIn(text));
  const own = found < 0 ? [] : words.slice(found);
  const before = { name: '', words: words.slice(0, words.length - own.length), inner: undefined };
  if (!own[0] || depth > MOST_DEPTH) return [before];
  const [name, inner] = [baseOf(own[0].text), innerOf(own.map(({ text }) => text))];
  if (inner?.kind === 'command') {
    const cut = own.length - inner.words.length;
    return [before, { name, words: own.slice(0, cut), inner: inner.words[0] }, ...walk(own.slice(cut), depth + 1)];
  }
  // A line within a line has been quoted twice, and is left alone.
  const line = inner?.kind === 'shell-line' ? own.find(({ text, span }) => text === inner.line && !span) : undefined;
  return [
    before,
    { name, words: own, inner: undefined },
    ...(line ? wordsOfLine(line) : []).flatMap((each) => walk(each, depth + 1)),
  ];
}

export const invocationsIn = (command: readonly string[]) =>
  walk(
    command.map((text, argument) => ({ text, argument })),
    0,
  );

const assignmentsIn = (command: readonly string[]) =>
  invocationsIn(command)
    .flatMap(({ name, words }) => (['', 'env', 'export'].includes(name) ? words : []))
    .flatMap(
      (word) =>
        ASSIGNMENT.exec(word.text)
          ?.slice(1)
          .map((name) => ({ name, word })) ?? [],
    );

/** The names of the variables that it sets. */
export const settingsIn = (command: readonly string[]) => assignmentsIn(command).map(({ name }) => name);

export const hasSetting = (command: readonly string[], [name, value]: [string, string]) =>
  assignmentsIn(command).some(({ word }) => word.text === `${name}=${value}`);

/** The words that take one word's place. A shell takes an assignment for one only if its name is not quoted. */
interface Edit {
  words: string[];
  written?: string;
}

function edited(command: readonly string[], edits: Map<Word, Edit>): string[] {
  return command.flatMap((text, argument) => {
    const own = [...edits].filter(([word]) => word.argument === argument);
    const whole = own.find(([{ span }]) => !span);
    if (whole) return whole[1].words;
    own.sort(([a], [b]) => (b.span?.[0] ?? 0) - (a.span?.[0] ?? 0));
    return own.reduce((line, [{ span: [from, to] = [0, 0] }, { words, written = formatCommand(words) }]) => {
      const before = line.slice(0, from);
      return (words.length > 0 ? before + written : before.replace(/ +$/, '')) + line.slice(to);
    }, text);
  });
}

/** The words that are this option, with its value. */
function wordsOfOption(option: string, words: Word[]): Word[] {
  const [name = '', any] = option.split(' ');
  const end = words.findIndex(({ text }) => text === '--');
  return words.slice(0, end < 0 ? undefined : end).flatMap((word, at) => {
    const next = words[at + 1];
    if (word.text === name) return next && (any || /^\d+$/.test(next.text)) ? [word, next] : [word];
    return word.text.startsWith(name) && /^[=\d]/.test(word.text.slice(name.length)) ? [word] : [];
  });
}

/** Undefined if the command does not show the program, as when a script runs it, or if nothing would change. */
export function changeProgram(
  command: readonly string[],
  { programs, remove, add, use }: CommandChange,
): string[] | undefined {
  const edits = new Map<Word, Edit>();
  for (const {
    name,
    words: [first, ...rest],
  } of invocationsIn(command)) {
    // Written again, a name such as `$BIN/xz` would be quoted.
    if (!first || !programs.includes(name) || (first.span && formatCommand([first.text]) !== first.text)) continue;
    for (const word of remove.flatMap((option) => wordsOfOption(option, rest))) edits.set(word, { words: [] });
    edits.set(first, { words: [use ?? first.text, ...add] });
  }
  const changed = edited(command, edits);
  return formatCommand(changed) === formatCommand(command) ? undefined : changed;
}

/** What the command itself sets would outrank the environment. */
export function changeSettings(command: readonly string[], env: Record<string, string>): string[] {
  const own = assignmentsIn(command).filter(({ name }) => Object.hasOwn(env, name));
  return edited(
    command,
    new Map(
      own.map(({ name, word }) => [
        word,
        { words: [`${name}=${env[name]}`], written: `${name}=${formatCommand([env[name] ?? ''])}` },
      ]),
    ),
  );
}

/** Each long option that is given a whole number, with the word that holds the number. */
export function countsIn(command: readonly string[]): { option: string; count: number; word: Word }[] {
  return invocationsIn(command).flatMap(({ words }) =>
    words.flatMap((word, at) => {
      const [, option, joined] = /^(--[\w.-]+)(?:=(\d+))?$/.exec(word.text) ?? [];
      const [holder, digits = holder?.text ?? ''] = [joined ? word : words[at + 1], joined];
      return option && holder && /^\d+$/.test(digits) ? { option, count: Number(digits), word: holder } : [];
    }),
  );
}

export function changeCounts(command: readonly string[], counts: Record<string, string>): string[] {
  const own = countsIn(command).filter(({ option }) => Object.hasOwn(counts, option));
  const editOf = (option: string, { text }: Word) => ({ words: [text.replace(/\d+$/, () => counts[option] ?? '')] });
  return edited(command, new Map(own.map(({ option, word }) => [word, editOf(option, word)])));
}
