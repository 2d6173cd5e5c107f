// The names that rules may read, and advice on the mistakes that people make in expressions.

import { FIX_VARIABLES } from '../fixes/variables.ts';
import { type Catalogue, own } from './catalogue.ts';
import type { Fault } from './cel-tree.ts';
import { isWithin, nearestTo, suggest } from './suggest.ts';
import { BEST_VARIABLES, METRIC_VARIABLES, OPEN_GROUPS, VARIABLES } from './variables.ts';
import { sentence } from './yaml-file.ts';

/** Short names are alike by chance: a program's `wait.db` is no slip for `wait.io`. */
const TYPO_LENGTH = 'metric.'.length + 10;

const METRIC_NAMES = Object.keys(METRIC_VARIABLES);

function isTypo(name: string): boolean {
  const family = name.slice(0, name.lastIndexOf('.') + 1);
  if (name.length < TYPO_LENGTH || family === 'metric.') return false;
  return METRIC_NAMES.some((known) => known.startsWith(family) && isWithin(2, name, known));
}

function adviseOnName(name: string, known: string[]): string {
  if (own(BEST_VARIABLES, name)) return 'It is what "minimise" finds, and this rule has none.';
  if (/^(true|false)$/i.test(name)) return `Write ${name.toLowerCase()}.`;
  if (own(OPEN_GROUPS, name)) return `Name one, as in ${name}.NAME or ${name}["a-b"].`;
  if (/^labels?\b|^job\.name$/.test(name)) return 'Choose jobs with the keys "job" and "labels".';
  const [, group = '', member] = /^(\w+)\.(.+)$/.exec(name) ?? [];
  const nearGroup = member && nearestTo(group, Object.keys(OPEN_GROUPS));
  const near = nearestTo(name, known) ?? (nearGroup && `${nearGroup}.${member}`);
  if (near) return `Did you mean "${near}"?`;
  const siblings = known.filter((one) => one.startsWith(`${group || name}.`));
  if (siblings.length > 0) return `Use one of: ${siblings.join(', ')}.`;
  const asText = member ? '' : ` Text goes in quotes, as '${name}'.`;
  return `A program's own knob is knob.${name}, and its counter is metric.${name}.${asText}`;
}

export const RULE_CATALOGUE: Catalogue = {
  users: 'Rules',
  variables: { ...VARIABLES, ...METRIC_VARIABLES },
  openGroups: OPEN_GROUPS,
  isTypo,
  explainUnknown: (typed, known) => {
    const name = typed.slice(0, 100);
    return `"${name}" is not a variable${name.includes('.') ? '' : ' or a "let"'}. ${adviseOnName(name, known)}`;
  },
};

const FIX_CATALOGUE: Catalogue = {
  users: 'Fixes',
  variables: { ...FIX_VARIABLES, ...METRIC_VARIABLES },
  explainUnknown: (name, known) =>
    `"${name.slice(0, 100)}" is not a variable of a fix. ${suggest(
      name,
      known.filter((one) => !one.startsWith('metric.') || name.startsWith('metric.')),
    )}`,
};

export const catalogueOf = (rule?: { fix?: unknown }) => (rule?.fix ? FIX_CATALOGUE : RULE_CATALOGUE);

/** What stands just before a fault, what it starts with, and the advice. The first that fits is given. */
const ADVICE: [before: RegExp, from: RegExp, advice: string][] = [
  [/\b(knob(Min|Max)?|metric|region(Calls)?)\.[\w.]+-$/, /^\w/, 'A name with "-" goes in brackets: knob["a-b"].'],
  [/\d ?% *$/, /^/, 'Write a share as a fraction, such as 0.9.'],
  [/^/, /^\d*%\s*$/, 'Write a share as a fraction, such as 0.9.'],
  [/\d ?$/, /^([mµu]?s|[KMGT](i?B)?)\b/i, 'Numbers have no unit: times are in seconds, and sizes in bytes.'],
  [/\d$/, /^,\d/, 'Write a decimal with a point, such as 0.9.'],
  [/^/, /^\.\d/, 'Start the number with a digit, as in 0.5.'],
  [/^/, /^=[<>]/, 'Write >= or <=.'],
  [/^/, /^=/, 'Compare with ==.'],
  [/^/, /^(and\b|or\b|not\b|&(?!&)|\|(?!\|))/i, 'Write && for and, || for or, and ! for not.'],
  [/\bnot\s+$/i, /^/, 'Write ! for not.'],
  [/\*$/, /^\*/, 'Write a power as pow(x, y).'],
  [/^/, /^\^/, 'Write a power as pow(x, y).'],
  [/^/, /^[‘’“”]/, 'Use straight quotes.'],
  [/^/, /^\u00a0/, 'It is a no-break space: type a plain one.'],
];

/** A fault's message as whole sentences. */
export function explainFault({ message, start }: Fault, source: string): string {
  const [before, from] = [source.slice(Math.max(0, start - 120), start), source.slice(start)];
  const advice = ADVICE.find(([ending, beginning]) => ending.test(before) && beginning.test(from))?.[2];
  return `${sentence(message)}${advice ? ` ${advice}` : ''}`;
}
