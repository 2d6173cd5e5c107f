// What a link that hides commands may ask, and is told. The router and the viewers' socket pass every question and
// every answer through here, and fields are known by name at any depth, so a new route or topic needs to do nothing.
import { createHmac, randomBytes } from 'node:crypto';
import { type Identity, Refusal, syncFocus } from '@scansion/protocol';

type Fields = Record<string, unknown>;

const HIDDEN = '(hidden)';
/** A file that a job waits on is often one of its arguments. A long path is cut at the front, after an ellipsis. */
const FILE_FOCUS = /\/Sync\/(?:%2F|…).*/s;
const FILE_IN_SENTENCE = /, most of all on [/…].*/s;
/** What follows is the end of a starter's standard error. */
const LAST_WORDS = /^(It did not start on .*?\.) .*/s;
/** Without it, a guess at a path could be checked against the name that stands for it. */
const SALT = randomBytes(16);

const isText = (value: unknown) => typeof value === 'string';

/** By a field's name, what takes its place. `owner` tells apart fields that share a name. */
const FIELDS = new Map<string, (value: unknown, owner: Fields) => unknown>([
  ['command', (value) => (Array.isArray(value) ? [] : blank(value, HIDDEN))],
  ['tools', (value) => (Array.isArray(value) ? [] : veil(value))],
  ['directory', (value) => blank(value, HIDDEN)],
  ['output', (value) => blank(value, '')],
  ['text', (value, owner) => ('continues' in owner ? '' : veil(value))],
  // A program or a tool words these two as it likes.
  ['advice', (value) => blank(value, null)],
  ['events', (value) => (Array.isArray(value) ? [] : veil(value))],
  ['inputs', (value) => (isText((value as Fields | null)?.fingerprint) ? undefined : veil(value))],
  ['inputBytes', (value) => (typeof value === 'number' ? null : veil(value))],
  ['a', veilCompared],
  ['b', veilCompared],
  // A function's file may be the script that the command names.
  ['place', (value) => blank(value, '')],
  // A failed benchmark's note and a failed profile's quote what was printed.
  ['note', (value, owner) => ('score' in owner || 'hot' in owner ? blank(value, HIDDEN) : veil(value))],
  ['path', (value, owner) => ('presenter' in owner && isText(value) ? veilPage(value) : veil(value))],
]);

function blank(value: unknown, instead: string | null): unknown {
  return isText(value) ? instead : veil(value);
}

/** One run's side of a row of a comparison. */
function veilCompared(value: unknown, { kind, group }: Fields): unknown {
  if (kind === 'command' || kind === 'directory') return HIDDEN;
  return group === 'Input' ? null : veil(value);
}

function standIn(focus: string): string {
  return syncFocus(`file ${createHmac('sha256', SALT).update(focus).digest('hex').slice(0, 6)}`);
}

function veilText(text: string): string {
  return text.replace(FILE_FOCUS, standIn).replace(FILE_IN_SENTENCE, '.').replace(LAST_WORDS, '$1');
}

/** A presenter's address holds what they searched for, and the focus that they chart. */
function veilPage(path: string): string {
  const { pathname, searchParams, hash } = new URL(path, 'http://page');
  const kept = [...searchParams].filter(([name]) => name !== 'search');
  const query = String(new URLSearchParams(kept.map(([name, value]): [string, string] => [name, veilText(value)])));
  return pathname + (query && `?${query}`) + hash;
}

function veil(value: unknown): unknown {
  if (isText(value)) return veilText(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(veil);
  const entries = Object.entries(value).map(([name, field]) => {
    const replace = FIELDS.get(name);
    return [veilText(name), replace ? replace(field, value as Fields) : veil(field)];
  });
  return Object.fromEntries(entries);
}

export function answerFor<Answer>(reader: Identity | undefined, answer: Answer): Answer {
  return reader?.hidesCommands ? (veil(answer) as Answer) : answer;
}

/** A query or a topic, changed so that whether it finds anything does not tell what is hidden. */
export function questionFrom<Question>(reader: Identity | undefined, question: Question): Question {
  if (!reader?.hidesCommands || typeof question !== 'object' || question === null) return question;
  const { focus } = question as Fields;
  return { ...question, namesOnly: true, ...(isText(focus) && { focus: focus.replace(FILE_FOCUS, standIn) }) };
}

/** For an answer that is not JSON, which cannot be veiled. */
export function demandUnveiled(reader: Identity | undefined): void {
  if (!reader?.hidesCommands) return;
  throw new Refusal(
    'forbidden',
    `The link "${reader.name}" hides command lines and output, which this file may hold. Ask an operator for it.`,
  );
}
