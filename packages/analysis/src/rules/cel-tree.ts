// The part of the CEL adapter that works on syntax trees.
import type { ASTNode } from '@marcbachmann/cel-js';
import { Refusal } from '@scansion/protocol';
import { type Catalogue, own } from './catalogue.ts';
import { suggest } from './suggest.ts';

const FUNCTIONS = ['abs', 'ceil', 'floor', 'has', 'max', 'min', 'round', 'sqrt', 'string'];
const OPERATORS = new Set(['&&', '||', '==', '!=', '<', '<=', '>', '>=', 'in']);
const ARITHMETIC = new Set(['+', '-', '*', '/', '%']);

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
function testedBy(node: ASTNode, catalogue: Catalogue): string | undefined {
  if (node.op === 'in') return memberOf(node.args[1], node.args[0], catalogue);
  if (node.op !== 'call' || node.args[0] !== 'has') return undefined;
  const [argument, extra] = node.args[1];
  return argument && !extra && argument.op !== 'id' ? nameOf(argument, catalogue) : undefined;
}

/**
 * Writes the tree out again, with integers as doubles and every sum or quotient checked to be finite. `read` writes
 * each name, for its value or for whether it has one.
 */
export function rewrite(node: ASTNode, catalogue: Catalogue, read: (name: string, isTest: boolean) => string): string {
  const name = nameOf(node, catalogue);
  if (name !== undefined) return read(name, false);
  const tested = testedBy(node, catalogue);
  if (tested !== undefined) return read(tested, true);
  const each = (nodes: ASTNode[]) => nodes.map((child) => rewrite(child, catalogue, read));
  if (node.op === 'value') {
    const literal = typeof node.args === 'bigint' ? Number(node.args) : node.args;
    if (typeof literal === 'number') return literal.toExponential();
    if (typeof literal === 'string' || typeof literal === 'boolean') return JSON.stringify(literal);
  }
  if (node.op === '!_' || node.op === '-_') return `${node.op[0]}(${rewrite(node.args, catalogue, read)})`;
  if (node.op === 'list') return `[${each(node.args).join(', ')}]`;
  if (node.op === '?:') {
    const [test, yes, no] = each(node.args);
    return `(${test} ? ${yes} : ${no})`;
  }
  if (node.op === 'call') {
    const [called, args] = node.args;
    if (FUNCTIONS.includes(called)) return `${called}(${each(args).join(', ')})`;
    throw new Refusal('bad-input', `There is no function "${called}". ${suggest(called, FUNCTIONS)}`);
  }
  if (OPERATORS.has(node.op) || ARITHMETIC.has(node.op)) {
    return `${ARITHMETIC.has(node.op) ? 'finite' : ''}(${each(node.args as ASTNode[]).join(` ${node.op} `)})`;
  }
  const text = node.input.slice(node.start, node.end).slice(0, 100);
  const advice = 'Use variables, literals, operators and functions.';
  throw new Refusal('bad-input', `${catalogue.users} cannot use "${text}". ${advice}`);
}

const STRINGS_AND_COMMENTS = /""".*?"""|'''.*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\/[^\n]*/gs;

/** A node's range leaves out the parentheses at its ends, as in `(a + b) > c`, so they are put back. */
function textOf({ input, start, end }: ASTNode): string {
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
