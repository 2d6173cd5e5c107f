// Where in a rule a position lies. It is read from YAML's syntax tree, which is there even while the text is wrong.
import { yamlLanguage } from '@codemirror/lang-yaml';

type Node = ReturnType<typeof yamlLanguage.parser.parse>['topNode'];

export interface Range {
  from: number;
  to: number;
}

/** A key or a plain value. `path` names the key, such as `action.knob`; a list adds no step. */
interface Scalar extends Range {
  role: 'key' | 'value';
  path: string;
}

export interface Outline {
  scalars: Scalar[];
  expressions: Range[];
  lets: string[];
  /** The name by which `minimise.time` reads its knob, if the rule has a `minimise`. */
  argument: string | undefined;
}

const EXPRESSION_PATH = /^(when|focus|cost|action\.(value|gain)|minimise\.(time|from|to)|let\..+)$/;
const TEMPLATE_PATH = /^(say|(action|minimise)\.knob)$/;
const SCALARS = ['Literal', 'QuotedLiteral', 'BlockLiteralContent'];

const isExpression = (path: string) => EXPRESSION_PATH.test(path);

function pathOf(node: Node, text: string): string {
  const steps: string[] = [];
  for (let at: Node | null = node; at; at = at.parent) {
    const key = at.name === 'Pair' ? at.getChild('Key') : null;
    if (key) steps.unshift(text.slice(key.from, key.to).replace(/^["']|["']$/g, ''));
  }
  return steps.join('.');
}

function scalarOf(node: Node, text: string): Scalar {
  const isQuoted = node.name === 'QuotedLiteral';
  const isClosed = isQuoted && node.to > node.from + 1 && text[node.to - 1] === text[node.from];
  return {
    from: node.from + Number(isQuoted),
    to: node.to - Number(isClosed),
    role: node.parent?.name === 'Key' ? 'key' : 'value',
    path: pathOf(node, text),
  };
}

function expressionsIn({ from, to, role, path }: Scalar, text: string): Range[] {
  if (role === 'key') return [];
  if (isExpression(path)) return [{ from, to }];
  if (!TEMPLATE_PATH.test(path)) return [];
  return [...text.slice(from, to).matchAll(/\{([^{}]*)/g)].map(({ index, 1: inside = '' }) => ({
    from: from + index + 1,
    to: from + index + 1 + inside.length,
  }));
}

export function outlineOf(text: string): Outline {
  const scalars: Scalar[] = [];
  yamlLanguage.parser.parse(text).iterate({
    enter: ({ name, node }) => void (SCALARS.includes(name) && scalars.push(scalarOf(node, text))),
  });
  return {
    scalars,
    expressions: scalars.flatMap((scalar) => expressionsIn(scalar, text)),
    lets: scalars.flatMap(({ role, path }) => (role === 'key' && /^let\.\w+$/.test(path) ? path.slice(4) : [])),
    argument: scalars.some(({ path }) => path === 'minimise')
      ? (valueAt(text, 'minimise.as', scalars) ?? 'n')
      : undefined,
  };
}

/** The plain value of a key, as it was typed. */
export function valueAt(text: string, path: string, scalars = outlineOf(text).scalars): string | undefined {
  const found = scalars.find((scalar) => scalar.role === 'value' && scalar.path === path);
  return found && text.slice(found.from, found.to);
}

export function around<Found extends Range>(ranges: Found[], position: number): Found | undefined {
  return ranges.find(({ from, to }) => from <= position && position <= to);
}

export type Place =
  | { kind: 'key'; parent: string }
  | { kind: 'value'; path: string }
  | { kind: 'expression'; path: string; before: string };

/** What would be typed at a position. The tree has no node for what is not typed yet, so a stand-in is put there. */
export function placeAt(text: string, position: number): Place | null {
  const [head, tail] = [text.slice(0, position), text.slice(position)];
  const line = head.slice(head.lastIndexOf('\n') + 1);
  if (/(^\s*(- )?|[{,]\s*)[\w.-]*$/.test(line)) {
    const key = around(outlineOf(`${head}x${/^[\w.-]*:/.test(tail) ? '' : ': x'}${tail}`).scalars, position);
    const parent = key?.path.slice(0, -(key.to - key.from + 1)) ?? '';
    if (key?.role === 'key' && !isExpression(parent) && !TEMPLATE_PATH.test(parent)) return { kind: 'key', parent };
  }
  const { scalars, expressions } = outlineOf(`${head}x${tail}`);
  const [scalar, expression] = [around(scalars, position), around(expressions, position)];
  if (scalar?.role !== 'value') return null;
  return expression
    ? { kind: 'expression', path: scalar.path, before: head.slice(expression.from) }
    : { kind: 'value', path: scalar.path };
}
