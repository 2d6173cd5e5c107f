// Requirements and ranks, compiled through the rules' adapter, with advice on the mistakes that people make in them.
import { type Expression, Scope, suggest } from '@scansion/analysis/language';
import { MICRO_BENCHMARKS, Refusal } from '@scansion/protocol';
import { ARCH, archSpellerFor } from './architectures.ts';
import { CONSTANTS, OPEN_GROUPS, VARIABLES, type Variable, variableOf } from './variables.ts';

export interface HostExpression extends Pick<Expression, 'evaluate' | 'tree'> {
  /** On one line, and short enough for a sentence. */
  text: string;
  variables: Variable[];
}

const SHOWN_LENGTH = 200;

/** What people write for a variable's last word, in small letters. */
const OTHER_WORDS = new Map([
  ...['memory', 'mem', 'ram'].map((word) => [word, 'host.memoryBytes'] as const),
  ...['freememory', 'freemem'].map((word) => [word, 'host.freeMemoryBytes'] as const),
  ...['cpus', 'cpu'].map((word) => [word, 'host.cores'] as const),
  ...['k', 'm', 'g', 't'].flatMap((prefix) =>
    ['', 'b', 'ib'].map((ending) => [prefix + ending, `${prefix.toUpperCase()}iB`] as const),
  ),
  ['hostname', 'host.name'],
  ['idle', 'host.idleness'],
]);

function adviseOnName(name: string, known: string[]): string {
  const [, group = '', key = ''] = /^(?:host\.)?(\w+)\.(.+)$/i.exec(name) ?? [];
  if (/^labels?$/i.test(group)) return `Did you mean "labels.${key}"?`;
  if (/^(apps?|application)$/i.test(group)) return `Did you mean "app.${key}"?`;
  if (/^bench(marks?)?$/i.test(group)) {
    const near = suggest(key, MICRO_BENCHMARKS).replace('"', '"bench.');
    return near.endsWith('?') ? near : `${near} An application benchmark is app.${key}.`;
  }
  const word = name.replace(/^host\./i, '');
  const meant = OTHER_WORDS.get(word.toLowerCase());
  if (meant) return `Did you mean "${meant}"?`;
  const near = suggest(name, known);
  if (near.endsWith('?')) return near;
  if (/^(labels|app)$/.test(word)) return `Name one, as in ${word}.NAME or ${word}["a-b"].`;
  const asText = name.includes('.') ? '' : `Text goes in quotes, as "${name}". `;
  return `${asText}A label is labels.${word}. ${near}`;
}

const SCOPE = new Scope({
  users: 'A requirement or a rank',
  variables: VARIABLES,
  openGroups: OPEN_GROUPS,
  constants: CONSTANTS,
  explainUnknown: (typed, known) => {
    const name = typed.slice(0, SHOWN_LENGTH);
    return `"${name}" is not a variable. ${adviseOnName(name, known)}`;
  },
});

/** A sign in the source, the refusals that it explains, and the advice. The first that fits is given. */
const ADVICE: [inSource: RegExp, inRefusal: RegExp, advice: string][] = [
  [/\b(labels|app)\.\w+-[A-Za-z_]/, /./, 'A name that holds "-" goes in brackets, as in labels["a-b"].'],
  [/\b\d+ ?[KMGT](i?B)?\b/i, /, in "/, 'Write a size as a product, such as 8 * GiB.'],
  [/[^=!<>]=[^=]/, /, in "/, 'Compare with ==.'],
  [/\b(and|or|not)\b/i, /, in "/, 'Write && for and, || for or, and ! for not.'],
  [/[‘’“”]/, /, in "/, 'Use straight quotes.'],
  [/\blabels\b/, /overload.*string|gives a string/, 'A label is text: write labels.gpu == "yes", or has(labels.gpu).'],
  [/./, /a number, but gives a boolean/, 'To prefer the hosts where it holds, write CONDITION ? 1 : 0.'],
];

function compile(source: string, wanted: 'boolean' | 'number'): HostExpression {
  try {
    const { reads, evaluate, tree } = SCOPE.compile(source, wanted);
    const line = source.trim().replace(/\s*\n\s*/g, ' ');
    const text = line.length > SHOWN_LENGTH ? `${line.slice(0, SHOWN_LENGTH)}…` : line;
    const variables = reads.map(variableOf);
    if (!reads.includes(ARCH)) return { text, variables, tree, evaluate };
    const spell = archSpellerFor(source);
    return {
      text,
      variables,
      tree,
      evaluate: (values) => evaluate({ ...values, [ARCH]: spell(String(values[ARCH])) }),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { message } = error;
    const advice = ADVICE.find(([inSource, inRefusal]) => inSource.test(source) && inRefusal.test(message))?.[2];
    throw advice ? new Refusal('bad-input', `${message} ${advice}`) : error;
  }
}

export const compileRequirement = (source: string) => compile(source, 'boolean');
export const compileRank = (source: string) => compile(source, 'number');

/** The distinct `&&` parts of valid requirements. A host must meet each, and is told which it fails. */
export function partsOf(requirements: string[]): string[] {
  return [...new Set(requirements.flatMap((source) => SCOPE.conjuncts(source)))];
}
