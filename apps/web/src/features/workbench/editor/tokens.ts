// Splits an expression for its colours and hints. Whether it is right is for the server to say.
import type { Range } from './outline.ts';

const TOKEN =
  /(?<string>'[^']*'?|"[^"]*"?)|(?<number>\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)|(?<keyword>(?:true|false|in)\b)|(?<function>[A-Za-z_]\w*(?=\s*\())|(?<name>[A-Za-z_][\w.]*)|(?<operator>[-+*/%<>=!&|?:]+)/g;
const KINDS = ['string', 'number', 'keyword', 'function', 'name', 'operator'] as const;

export interface Token extends Range {
  kind: (typeof KINDS)[number];
  text: string;
}

export function tokensIn(text: string, { from, to }: Range): Token[] {
  return [...text.slice(from, to).matchAll(TOKEN)].map(({ 0: word, index, groups }) => ({
    kind: KINDS.find((kind) => groups?.[kind]) ?? 'operator',
    text: word,
    from: from + index,
    to: from + index + word.length,
  }));
}

export function endsInString(expression: string): boolean {
  const last = tokensIn(expression, { from: 0, to: expression.length }).at(-1);
  return last?.kind === 'string' && (last.text.length === 1 || last.text.at(-1) !== last.text[0]);
}
