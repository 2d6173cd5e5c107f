// The part of the CEL adapter that reads text into syntax trees, and names and text out of them.
import { type ASTNode, Environment, ParseError } from '@marcbachmann/cel-js';
import { type Catalogue, own } from './catalogue.ts';

/** A mistake, and the stretch of an expression's text that it is about. */
export interface Fault {
  message: string;
  start: number;
  end: number;
  /** Whether the message makes sense only beside the expression. */
  needsSource?: true;
}

/** Keeps a chain of `let` values well within the stack. */
export const MOST_DEPTH = 128;
export const TOO_DEEP = `An expression is at most ${MOST_DEPTH} operations deep. Split this one`;

const PARSER = new Environment({ limits: { maxDepth: MOST_DEPTH } });
const CLOSERS: Record<string, string> = { RPAREN: ')', RBRACKET: ']', COLON: ':' };

function syntaxFault({ code, summary, range }: ParseError, source: string): Fault {
  const last = source.trimEnd().length;
  if (code === 'limit_exceeded') {
    return { message: /Depth/.test(summary) ? TOO_DEEP : 'This list is too long', start: 0, end: last };
  }
  const { start = 0, end = last } = range ?? {};
  if (!/^(unexpected|expected)_/.test(code)) return { message: summary, start, end };
  const closer = own(CLOSERS, /^Expected (\w+)/.exec(summary)?.[1] ?? '');
  if (start >= last) {
    const message = closer ? `A "${closer}" is missing at the end` : 'The expression ends too soon';
    return { message, start: Math.max(0, source.slice(0, last).search(/(?<!\S)\S+$/)), end: last };
  }
  const [found = ''] = /^(?:\w+|[&|=<>!]+|"[^"]*"|'[^']*'|.)/su.exec(source.slice(start)) ?? [];
  const message = `"${found.slice(0, 100)}" is not expected here${closer ? `: a "${closer}" is missing` : ''}`;
  return { message, start, end: start + found.length };
}

export function parseTree(source: string): ASTNode | Fault {
  try {
    return PARSER.parse(source).ast;
  } catch (error) {
    if (error instanceof ParseError) return { ...syntaxFault(error, source), needsSource: true };
    if (error instanceof RangeError) return { message: TOO_DEEP, start: 0, end: source.length };
    throw error;
  }
}

/** Whether CEL has no meaning of its own for a word. */
export function isFreeWord(word: string): boolean {
  const tree = parseTree(word);
  return 'op' in tree && tree.op === 'id' && !PARSER.hasVariable(word);
}

/** `labels["a-b"]` is the variable `labels.a-b`. */
function memberOf(group: ASTNode, key: ASTNode, { openGroups }: Catalogue): string | undefined {
  const isMember = group.op === 'id' && own(openGroups, group.args) && key.op === 'value';
  return isMember && typeof key.args === 'string' ? `${group.args}.${key.args}` : undefined;
}

export function nameOf(node: ASTNode, catalogue: Catalogue): string | undefined {
  if (node.op === 'id') return node.args;
  if (node.op === '[]') return memberOf(node.args[0], node.args[1], catalogue);
  const owner = node.op === '.' ? nameOf(node.args[0], catalogue) : undefined;
  return node.op === '.' && owner !== undefined ? `${owner}.${node.args[1]}` : undefined;
}

/** The variable that `has(labels.gpu)` or `"gpu" in labels` asks about. */
export function testedBy(node: ASTNode, catalogue: Catalogue): string | undefined {
  if (node.op === 'in') return memberOf(node.args[1], node.args[0], catalogue);
  if (node.op !== 'call' || node.args[0] !== 'has') return undefined;
  const [argument, extra] = node.args[1];
  return argument && !extra && argument.op !== 'id' ? nameOf(argument, catalogue) : undefined;
}

/** Every name in a tree, with where it stands. */
export function namesIn(node: ASTNode, catalogue: Catalogue): { name: string; start: number; end: number }[] {
  const name = nameOf(node, catalogue);
  if (name !== undefined) return [{ name, start: node.start, end: node.end }];
  const children = node.op === 'value' ? [] : [node.args].flat(2).filter((child) => typeof child === 'object');
  return children.flatMap((child) => namesIn(child, catalogue));
}

const STRINGS_AND_COMMENTS = /""".*?"""|'''.*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\/[^\n]*/gs;

/** A node's range leaves out the parentheses at its ends, as in `(a + b) > c`, so they are put back. */
export function textOf({ input, start, end }: ASTNode): string {
  const text = input.slice(start, end);
  let unopened = 0;
  let unclosed = 0;
  for (const letter of text.replace(STRINGS_AND_COMMENTS, '')) {
    if (letter === '(') unclosed++;
    else if (letter === ')' && unclosed > 0) unclosed--;
    else if (letter === ')') unopened++;
  }
  return '('.repeat(unopened) + text + ')'.repeat(unclosed);
}

export function conjunctsOf(node: ASTNode): string[] {
  return node.op === '&&' ? node.args.flatMap(conjunctsOf) : [textOf(node)];
}
