// What a link that hides commands may ask, and is told. The router and the viewers' socket pass every question and
// every answer through here. Text is shown only in the fields that the protocol marks as shown, at any depth.
import { FIELD_PRIVACY, type Identity, Refusal, SWEEP_LABELS } from '@scansion/protocol';
import { isFocus, PrivateNames, redactFocus, redactFunction, redactProgram } from './private-names.ts';
import { ScriptNames } from './script-names.ts';

type Fields = Record<string, unknown>;

const HIDDEN = '(hidden)';
/** The field is not the one that the rule is about, or has nothing of its own to hide. */
const AS_USUAL = Symbol();

const isText = (value: unknown) => typeof value === 'string';
const isObject = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const blank = (value: unknown, instead: string | null) => (isText(value) ? instead : AS_USUAL);
const emptied = (value: unknown) => (Array.isArray(value) ? [] : AS_USUAL);

/** By a field's name, what takes its place where its mark is too coarse. `owner` tells apart fields that share a name. */
const FIELDS = new Map<string, (value: unknown, owner: Fields) => unknown>([
  ['text', (_, owner) => ('continues' in owner ? '' : (owner.redactedText ?? AS_USUAL))],
  ['redactedText', () => undefined],
  ['summary', (_, owner) => owner.redactedSummary ?? AS_USUAL],
  ['redactedSummary', () => undefined],
  ['latestSummary', (_, owner) => owner.redactedLatestSummary ?? AS_USUAL],
  ['redactedLatestSummary', () => undefined],
  // A program or a tool words these three as it likes.
  ['advice', (value) => blank(value, null)],
  ['missingKnob', () => null],
  ['events', emptied],
  // These quote the command's words.
  ['fix', () => null],
  [
    'labels',
    (value) =>
      isObject(value)
        ? Object.fromEntries(Object.entries(value).filter(([key]) => !key.startsWith(SWEEP_LABELS.value)))
        : AS_USUAL,
  ],
  ['inputs', (value) => (isObject(value) && isText(value.fingerprint) ? undefined : AS_USUAL)],
  ['inputBytes', (value) => (typeof value === 'number' ? null : AS_USUAL)],
  ['a', redactCompared],
  ['b', redactCompared],
  // A function's file may be the script that the command names.
  ['place', (value) => blank(value, '')],
  ['name', redactName],
  ['program', (value) => (isText(value) ? redactProgram(value) : AS_USUAL)],
  ['note', redactNote],
  ['path', (value, owner) => ('presenter' in owner && isText(value) ? redactPage(value) : AS_USUAL)],
]);

/** A step or a task goes by a word of its command, and is left with its program's name. */
function redactName(value: unknown, owner: Fields): unknown {
  if (isText(owner.program)) return redactProgram(owner.program);
  return 'place' in owner && isText(value) ? redactFunction(value) : AS_USUAL;
}

/** One run's side of a row of a comparison. */
function redactCompared(_: unknown, { kind, group, name }: Fields): unknown {
  const isSwept = kind === 'label' && String(name).startsWith(SWEEP_LABELS.value);
  if (kind === 'command' || kind === 'directory' || isSwept) return HIDDEN;
  return group === 'Input' ? null : AS_USUAL;
}

/** A failed benchmark's note and a failed profile's quote what was printed. The search's gives a function's file. */
function redactNote(value: unknown, owner: Fields): unknown {
  if ('score' in owner || 'hot' in owner) return blank(value, HIDDEN);
  return isText(owner.focus) && owner.focus.startsWith('/Code') ? null : AS_USUAL;
}

const redactIfFocus = (text: string) => (isFocus(text) ? redactFocus(text) : text);

/** A presenter's address holds what they searched for, and the focus that they chart. */
function redactPage(path: string): string {
  const { pathname, searchParams, hash } = new URL(path, 'http://page');
  const kept = [...searchParams].filter(([name]) => name !== 'search');
  const query = String(
    new URLSearchParams(kept.map(([name, value]): [string, string] => [name, redactIfFocus(value)])),
  );
  return pathname + (query && `?${query}`) + hash;
}

function findNames(value: unknown, names: PrivateNames): PrivateNames {
  if (!isObject(value)) return names;
  if (isText(value.focus)) names.addFocus(value.focus);
  if (isText(value.program)) names.addProgram(value.program);
  for (const field of Object.values(value)) findNames(field, names);
  return names;
}

type Redact = (text: string, field: string) => string;

function redactField(name: string, value: unknown, owner: Fields, redact: Redact): unknown {
  const rule = FIELDS.get(name);
  const replaced = rule ? rule(value, owner) : AS_USUAL;
  const privacy = FIELD_PRIVACY.get(name);
  if (privacy === 'hidden') {
    if (replaced !== AS_USUAL) return replaced;
    return Array.isArray(value) ? [] : isObject(value) ? {} : isText(value) ? HIDDEN : value;
  }
  return redactValue(replaced === AS_USUAL ? value : replaced, name, redact);
}

function redactValue(value: unknown, field: string, redact: Redact): unknown {
  const privacy = FIELD_PRIVACY.get(field);
  if (isText(value)) return privacy ? redact(value, field) : HIDDEN;
  if (!isObject(value)) return value;
  if (Array.isArray(value)) return value.map((item) => redactValue(item, field, redact));
  const entries = Object.entries(value).map(([name, inner]) => [
    redactIfFocus(name),
    privacy === 'shown-map' ? redactValue(inner, field, redact) : redactField(name, inner, value, redact),
  ]);
  return Object.fromEntries(entries);
}

export function answerFor<Answer>(reader: Identity | undefined, answer: Answer, scripts = new ScriptNames()): Answer {
  if (!reader?.hidesCommands) return answer;
  const names = findNames(answer, new PrivateNames());
  const redact = (text: string, field: string) => {
    if (isFocus(text)) return redactFocus(text);
    return scripts.redactText(names.redact(field === 'name' ? scripts.redactName(text) : text));
  };
  return redactValue(answer, '', redact) as Answer;
}

/** A query or a topic, changed so that whether it finds anything does not tell what is hidden. */
export function questionFrom<Question>(reader: Identity | undefined, question: Question): Question {
  if (!reader?.hidesCommands || !isObject(question)) return question;
  const { focus } = question;
  return { ...question, namesOnly: true, ...(isText(focus) && { focus: redactIfFocus(focus) }) };
}

/** For an answer that is not JSON, which cannot be redacted. */
export function demandUnredacted(reader: Identity | undefined): void {
  if (!reader?.hidesCommands) return;
  throw new Refusal(
    'forbidden',
    `The link "${reader.name}" hides command lines and output, which this may hold. Ask an operator for it.`,
  );
}
