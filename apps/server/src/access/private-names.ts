// The names that come from a job's command: a process's title, a file that it waits on, the file of a function with no
// name. They are found in typed fields, and then replaced wherever they are quoted.
import { createHmac, randomBytes } from 'node:crypto';
import {
  codeFocus,
  focusLabel,
  hostFocus,
  type Job,
  namesFile,
  namesPlace,
  syncFocus,
  taskFocus,
} from '@scansion/protocol';

const [MACHINE, SYNC, CODE, TASK] = [hostFocus(''), syncFocus(''), codeFocus(''), taskFocus('')];
const UNNAMED = '(unnamed)';
/** Without it, a guess could be checked against the code that stands for it. */
const SALT = randomBytes(16);

const codeOf = (name: string) => createHmac('sha256', SALT).update(name).digest('hex').slice(0, 6);

/** A process that sets its title, as npm does, puts its arguments in its name. */
export const redactProgram = (name: string) => name.replace(/[\s=].*/s, ' …');

export const redactFunction = (name: string) => (namesPlace(name) ? UNNAMED : name);

export const isFocus = (text: string) => [MACHINE, SYNC, CODE, TASK].some((kind) => text.startsWith(kind));

/** The programs, processes and threads in a focus, without their pids. */
const STEP_BELOW_HOST = /(?<=^\/Machine\/[^/]*\/(?:[^/]*\/)?)[^/[]+/g;

/** Foci that differ stay different. */
export function redactFocus(focus: string): string {
  const label = focusLabel(focus);
  if (focus.startsWith(SYNC)) return namesFile(label) ? syncFocus(`file ${codeOf(focus)}`) : focus;
  if (focus.startsWith(TASK)) return taskFocus(`task ${codeOf(focus)}`);
  if (focus.startsWith(CODE)) return namesPlace(label) ? codeFocus(`${UNNAMED} ${codeOf(focus)}`) : focus;
  return focus.replace(STEP_BELOW_HOST, (step) => {
    const shown = redactProgram(step);
    return shown === step ? step : `${shown} ${codeOf(step)}`;
  });
}

export class PrivateNames {
  readonly #shown = new Map<string, string>();
  #pattern: RegExp | undefined;

  add(name: string, shown: string): void {
    if (name === shown || name === '') return;
    this.#shown.set(name, shown);
    this.#pattern = undefined;
  }

  addProgram(name: string): void {
    const shown = redactProgram(name);
    if (shown === name) return;
    this.add(name, shown);
    // As a stage of a pipeline.
    this.add(name.replace(/[^\w-]/g, '_'), shown.slice(0, -2));
  }

  addFocus(focus: string): void {
    const shown = redactFocus(focus);
    if (shown === focus) return;
    this.add(focus, shown);
    const label = focusLabel(focus);
    if (focus.startsWith(SYNC)) this.add(label, 'a file');
    else if (focus.startsWith(CODE)) this.add(label, UNNAMED);
    else if (!focus.startsWith(TASK))
      for (const step of focus.match(STEP_BELOW_HOST) ?? []) this.addProgram(focusLabel(step));
  }

  redact(text: string): string {
    if (this.#shown.size === 0) return text;
    this.#pattern ??= new RegExp(
      [...this.#shown.keys()]
        .sort((a, b) => b.length - a.length)
        .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
        .join('|'),
      'g',
    );
    return text.replace(this.#pattern, (name) => this.#shown.get(name) ?? '');
  }
}

/** A headline is also shown apart from its job, where nothing else says which of its words are private. */
export function withRedactedText(
  { headline, findings, programs }: Job,
  lastWords: (string | undefined)[],
): Job['headline'] {
  const names = new PrivateNames();
  for (const { focus } of findings) names.addFocus(focus);
  for (const { program } of programs) names.addProgram(program);
  // The end of a starter's standard error.
  for (const words of lastWords) names.add(words?.trim() ?? '', '');
  const redactedText = names.redact(headline.redactedText ?? headline.text).trim();
  return redactedText === headline.text ? headline : { ...headline, redactedText };
}
