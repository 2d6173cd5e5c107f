// What completion and hover say of each word.
import type { Inspection, RuleLanguage, RuleValue } from '@scansion/protocol';
import { findVariable, formatUnit, formatValue } from '../vocabulary.ts';

export interface Knowledge {
  language: RuleLanguage;
  inspection: Inspection | undefined;
}

export interface Hint {
  title: string;
  kind: string;
  meaning: string;
  /** Undefined where there is no job to read it from. */
  value?: string;
}

function shown(value: RuleValue | null | undefined, unit: Parameters<typeof formatUnit>[1]): string {
  return formatValue(value) + formatUnit(value, unit);
}

export function variableHint({ language, inspection }: Knowledge, name: string): Hint | undefined {
  const variable = findVariable(language, name);
  if (!variable) return undefined;
  const { type, unit, meaning } = variable;
  // What `minimise` gives is the rule's own, and not among the job's variables.
  const own = inspection?.view?.values.find((entry) => entry.name === name);
  const value = inspection && shown(own ? own.value : inspection.variables[name], unit);
  return { title: name, kind: unit ?? type, meaning, value };
}

export function letHint({ inspection }: Knowledge, name: string): Hint {
  const found = inspection?.view?.values.find((entry) => entry.kind === 'let' && entry.name === name);
  return { title: name, kind: 'let', meaning: 'Defined in this rule.', value: found && shown(found.value, found.unit) };
}

export function argumentHint(name: string): Hint {
  return { title: name, kind: 'number', meaning: 'Each value of the knob that `minimise` tries.' };
}

export function functionHint({ language }: Knowledge, name: string): Hint | undefined {
  const found = language.functions.find((entry) => entry.name === name);
  return found && { title: found.usage, kind: 'function', meaning: found.meaning };
}

export function keyHint({ language }: Knowledge, path: string): Hint | undefined {
  const found = language.keys.find((key) => key.path === path);
  return found && { title: path, kind: found.values.join(', ') || 'key', meaning: found.meaning };
}

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Built from text nodes, since a job names its own knobs and stages. */
export function hintCard({ title, kind, meaning, value }: Hint): HTMLElement {
  const card = element(
    'div',
    element('p', element('code', title), ' ', element('small', kind)),
    element('p', ...meaning.split('`').map((part, index) => (index % 2 ? element('code', part) : part))),
  );
  if (value) card.append(element('p', element('small', 'On this job '), element('b', value)));
  card.className = 'cm-hint';
  return card;
}
