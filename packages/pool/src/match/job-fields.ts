// A reader for each key of a job. Each takes a value from a file, a form or the API, and throws the cause alone.
import type { Path } from '@scansion/analysis/language';
import { formatBytes, LIMITS, type SlurmOptions } from '@scansion/protocol';
import { newBenchmarkSchema } from '@scansion/protocol/schemas';
import { split } from 'shlex';
import { parseSize } from '../sizes.ts';
import { readSlurmOption } from '../slurm/options.ts';
import { compileRank, compileRequirement } from './expressions.ts';

/** Runs a reader on a part of the value, so that a refusal gives that part's place. */
export type Within = <Result>(step: Path[number], read: () => Result) => Result;

const MOST_CORES = 100_000;

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isBlank = (value: unknown) => (value ?? '') === '' || (typeof value === 'string' && value.trim() === '');

function readText(value: unknown, mostLength: number = LIMITS.textLength): string {
  if (isMapping(value)) throw new Error('Write plain text here. If it holds ": " or braces, put it in quotes');
  if (!/^(string|number|boolean)$/.test(typeof value)) throw new Error('Write one value here, as plain text');
  const text = String(value);
  if (text.length > mostLength) throw new Error(`This has ${text.length} characters. Use at most ${mostLength}`);
  if (text.includes('\0')) throw new Error('This holds a NUL character, which no program can be given. Remove it');
  return text;
}

const QUOTED = /\\.|\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"/gs;

function splitCommand(line: string): string[] {
  let words: string[];
  try {
    words = split(line);
  } catch {
    throw new Error('It ends inside quotes, or after a backslash. Close the quote, or escape it');
  }
  const [operator] = /[|&;<>]+|\n/.exec(line.replace(QUOTED, '_')) ?? [];
  if (operator) {
    const found = operator === '\n' ? 'a second line' : `"${operator.slice(0, 3)}"`;
    throw new Error(`No shell runs the command, so ${found} would not work. Write sh -c '…' around it`);
  }
  return words;
}

function readCommand(value: unknown, within: Within): string[] {
  const typed = Array.isArray(value) ? value : splitCommand(readText(value, LIMITS.requestBytes).trim());
  if (typed.length > LIMITS.commandLength) throw new Error(`A command has at most ${LIMITS.commandLength} words`);
  const words = typed.map((word, index) => within(index, () => readText(word, LIMITS.commandLength)));
  if (words.reduce((length, word) => length + word.length, 0) > LIMITS.requestBytes) {
    throw new Error(`The command is over ${formatBytes(LIMITS.requestBytes)}. Put it in a script`);
  }
  const [program = ''] = words;
  if (isBlank(program)) throw new Error("The first word is empty. It must be the program's name");
  if (/^[A-Za-z_]\w*=/.test(program)) {
    throw new Error(`No shell runs the command, so "${program.slice(0, 40)}" would not be set. Put env before it`);
  }
  return words;
}

function readName(value: unknown): string {
  const name = readText(value, LIMITS.nameLength).trim();
  // In an address, these would mean a folder.
  if (name === '.' || name === '..') throw new Error('A name cannot be . or .. alone');
  return name;
}

const readCount =
  (noun: string) =>
  (value: unknown): number => {
    const text = readText(value).trim();
    if (/^\+?\d+(\.0{1,2})?$/.test(text) && Number(text) >= 1 && Number(text) <= MOST_CORES) return Number(text);
    throw new Error(`"${text.slice(0, 40)}" is not a count of ${noun}. Write a whole number from 1 to ${MOST_CORES}`);
  };

function readExpression(value: unknown, compile: (source: string) => unknown): string {
  const source = readText(value).trim();
  compile(source);
  return source;
}

function readRequirements(value: unknown, within: Within): string[] {
  if (!Array.isArray(value)) return [readExpression(value, compileRequirement)];
  return value.flatMap((item, index) =>
    isBlank(item) ? [] : within(index, () => readExpression(item, compileRequirement)),
  );
}

function readBenchmark(value: unknown): string {
  const { data, error } = newBenchmarkSchema.shape.name.safeParse(readText(value).trim());
  if (error) throw new Error(error.issues[0]?.message);
  return data;
}

function readLabels(value: unknown, within: Within): Record<string, string> {
  if (!isMapping(value)) throw new Error('Write "key: value" pairs, such as { project: thesis }');
  const labels = Object.entries(value).map(([key, text]) =>
    within(key, () => {
      if (isBlank(key)) throw new Error('A label needs a key');
      return [readText(key, LIMITS.nameLength), readText(text ?? '', LIMITS.nameLength)];
    }),
  );
  return Object.fromEntries(labels);
}

function readVariables(value: unknown, within: Within): Record<string, string> {
  if (!isMapping(value)) throw new Error('Write "NAME: value" pairs, such as { OMP_NUM_THREADS: 4 }');
  const variables = Object.entries(value).map(([name, text]) =>
    within(name, () => {
      if (!/^[A-Za-z_]\w{0,199}$/.test(name)) throw new Error('Name a variable with letters, digits and "_"');
      return [name, readText(text ?? '', LIMITS.pathLength)];
    }),
  );
  return Object.fromEntries(variables);
}

function readKnobs(value: unknown, within: Within): Record<string, number> {
  if (!isMapping(value)) throw new Error('Write "knob: value" pairs, such as { workers: 4 }');
  if (Object.keys(value).length > LIMITS.knobs) throw new Error(`Set at most ${LIMITS.knobs} knobs`);
  const knobs = Object.entries(value).map(([name, typed]) =>
    within(name, () => {
      const text = readText(typed ?? '').trim();
      if (!/^\d{1,9}$/.test(text))
        throw new Error(`"${text.slice(0, 40)}" is no value for a knob. Write a whole number`);
      return [readName(name), Number(text)];
    }),
  );
  return Object.fromEntries(knobs);
}

function readDirectory(value: unknown): string {
  const path = readText(value, LIMITS.pathLength).trim();
  if (/^(\/|~$|~\/)/.test(path)) return path;
  throw new Error(`"${path.slice(0, 40)}" would mean another place on each host. Write the whole path, from / or ~`);
}

/** In one spelling, since it is compared with the names in an archive. */
function readInnerPath(path: string): string {
  const steps = path.split('/').filter((step) => step !== '' && step !== '.');
  if (!/^[/~]/.test(path) && !steps.includes('..')) return steps.join('/') || '.';
  throw new Error(
    `"${path.slice(0, 40)}" is not a path from the job's directory down. Give one, such as out or results/a.csv`,
  );
}

const readPaths = (read: (path: string) => string) => (value: unknown, within: Within) => {
  const readOne = (item: unknown) => (isBlank(item) ? [] : [read(readText(item, LIMITS.pathLength))]);
  if (!Array.isArray(value)) return readOne(value);
  if (value.length > LIMITS.transferPaths)
    throw new Error(`Name at most ${LIMITS.transferPaths} paths, or their folder`);
  return value.flatMap((item, index) => within(index, () => readOne(item)));
};

function readSwitch(value: unknown): boolean {
  const word = readText(value).trim();
  if (/^(true|yes|on|1)$/i.test(word)) return true;
  if (/^(false|no|off|0)$/i.test(word)) return false;
  throw new Error('Write true or false');
}

function readTools(value: unknown, within: Within): string[][] {
  if (!Array.isArray(value)) return [readCommand(value, within)];
  return value.map((tool, index) => within(index, () => readCommand(tool, within)));
}

function readSlurm(value: unknown, within: Within): SlurmOptions {
  if (!isMapping(value)) throw new Error('Write "key: value" pairs, such as { partition: short, time: 30m }');
  const given = Object.entries(value).filter(([, text]) => !isBlank(text));
  const read = (key: string, text: unknown) =>
    readSlurmOption(key.trim().toLowerCase(), readText(text, LIMITS.nameLength).trim());
  return Object.assign({}, ...given.map(([key, text]) => within(key, () => read(key, text))));
}

export const READERS = {
  command: readCommand,
  name: readName,
  cores: readCount('cores'),
  gpus: (value: unknown) => (readText(value).trim() === '0' ? 0 : readCount('GPUs')(value)),
  nodes: readCount('nodes'),
  tasks: readCount('tasks'),
  memory: (value: unknown) => parseSize(readText(value)),
  require: readRequirements,
  rank: (value: unknown) => readExpression(value, compileRank),
  benchmark: readBenchmark,
  labels: readLabels,
  directory: readDirectory,
  auto: readSwitch,
  tools: readTools,
  env: readVariables,
  knobs: readKnobs,
  send: readPaths((path) => path),
  fetch: readPaths(readInnerPath),
  slurm: readSlurm,
} satisfies Record<string, (value: unknown, within: Within) => unknown>;
