// YAML's colours, with an expression's own laid over them.
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { type Extension, Prec, StateField } from '@codemirror/state';
import { Decoration, EditorView, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { LIMITS } from '@scansion/protocol';
import { type Outline, outlineOf } from './outline.ts';
import { type Token, tokensIn } from './tokens.ts';

interface Reading extends Outline {
  tokens: Token[];
}

function read(whole: string): Reading {
  // The server refuses a longer text, and a huge paste must not hold up each key.
  const text = whole.slice(0, LIMITS.ruleBytes);
  const outline = outlineOf(text);
  return { ...outline, tokens: outline.expressions.flatMap((range) => tokensIn(text, range)) };
}

const mark = (kind: string) => Decoration.mark({ class: `cm-rule-${kind}` });

function decorate({ tokens, lets, argument, scalars }: Reading, text: (from: number, to: number) => string) {
  const inExpressions = tokens.map(({ kind, text: word, from, to }) =>
    mark(kind === 'name' && (lets.includes(word) || word === argument) ? 'let' : kind).range(from, to),
  );
  const inYaml = scalars.flatMap(({ role, path, from, to }) => {
    if (from === to) return [];
    if (role === 'value')
      return /^(-?[\d.]+[a-z]{0,2}|true|false)$/.test(text(from, to)) ? mark('number').range(from, to) : [];
    if (path.startsWith('let.')) return mark('let').range(from, to);
    return path.startsWith('tests.given.') ? mark('name').range(from, to) : [];
  });
  return Decoration.set([...inExpressions, ...inYaml], true);
}

export const reading = StateField.define<Reading>({
  create: (state) => read(state.doc.toString()),
  update: (before, { docChanged, newDoc }) => (docChanged ? read(newDoc.toString()) : before),
});

const YAML_STYLE = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), class: 'cm-rule-key' },
  { tag: tags.lineComment, class: 'cm-rule-comment' },
  { tag: [tags.separator, tags.punctuation, tags.squareBracket, tags.brace], class: 'cm-rule-operator' },
]);

export const ruleSyntax: Extension = [
  yaml(),
  syntaxHighlighting(YAML_STYLE),
  reading,
  // The highest makes the innermost element, whose colour is the one that shows.
  Prec.highest(
    EditorView.decorations.compute([reading], (state) =>
      decorate(state.field(reading), (from, to) => state.sliceDoc(from, to)),
    ),
  ),
  lineNumbers(),
  EditorView.lineWrapping,
];
