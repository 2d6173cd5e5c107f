// The part of the CEL adapter that turns a syntax tree into closures, and notes each mistake on the way.
import type { ASTNode } from '@marcbachmann/cel-js';
import type { Unit } from '@scansion/protocol';
import { type Catalogue, own } from './catalogue.ts';
import { type Fault, MOST_DEPTH, nameOf, TOO_DEEP, testedBy, textOf } from './cel-tree.ts';
import { isInfix, resultOf } from './cel-types.ts';
import { FUNCTIONS, type Run, runOf } from './operations.ts';
import { suggest } from './suggest.ts';
import type { Value, ValueType } from './variables.ts';

export interface Term {
  type: ValueType;
  /** Known only if it is just a name. */
  unit?: Unit | undefined;
  /** Undefined means no data: something that it needs is missing, or a number is not finite. */
  evaluate: Run;
}

export interface Part extends Term {
  node: ASTNode;
  operands: Part[];
}

/** Gives a name's value, or whether it has one. A string refuses the name; undefined means it was refused before. */
type Resolve = (name: string, isTest: boolean) => Term | string | undefined;

const MOST_FAULTS = 10;
/** Joining two of the longest strings takes as long as this many operations on numbers. */
const JOIN_STEPS = 50;

export const literal = (value: Value): Term => ({ type: typeof value as ValueType, evaluate: () => value });

function shown(node: ASTNode): string {
  const text = textOf(node).replace(/\s+/g, ' ');
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

function mismatch(operation: string, operands: Part[]): string {
  const describe = (parts: Part[]) => parts.map(({ node, type }) => `${shown(node)} gives a ${type}`).join(', and ');
  const [first] = operands;
  const usage = own(FUNCTIONS, operation)?.usage;
  if (usage) {
    if (usage.split(',').length !== operands.length) return `Write ${operation} as ${usage}`;
    return `${usage} takes numbers, but ${describe(operands.filter(({ type }) => type !== 'number'))}`;
  }
  if (operation === '?:') {
    if (first?.type === 'boolean') return `Both choices must be of one type, but ${describe(operands.slice(1))}`;
    return `A condition must stand before "?", but ${describe(operands.slice(0, 1))}`;
  }
  const sign = `"${operation.replace('_', '')}"`;
  if (/^(&&|\|\||!_)$/.test(operation)) {
    return `${sign} takes conditions, but ${describe(operands.filter(({ type }) => type !== 'boolean'))}`;
  }
  if (/^[<>]/.test(operation) && /^[<>]/.test(first?.node.op ?? '')) return 'Write a range as a < b && b < c';
  if (/^([<>=]|!=|in)/.test(operation)) {
    const odd = operands.filter((part) => part === first || part.type !== first?.type).slice(0, 2);
    return `${sign} compares values of one type, but ${describe(odd)}`;
  }
  const hint = operation === '+' ? ', or joins two strings' : '';
  return `${sign} takes numbers${hint}, but ${describe(operands)}`;
}

function operationOf(node: ASTNode): [operation: string, operands: ASTNode[]] | undefined {
  if (node.op === 'call') return node.args;
  if (node.op === '!_' || node.op === '-_') return [node.op, [node.args]];
  if (node.op === 'in') return node.args[1].op === 'list' ? ['in', [node.args[0], ...node.args[1].args]] : undefined;
  return node.op === '?:' || isInfix(node.op) ? [node.op, node.args as ASTNode[]] : undefined;
}

export type ExpressionTree = { type: ValueType } & (
  | { kind: 'value'; value: Value }
  | { kind: 'variable' | 'presence'; name: string }
  /** `operation` is an operator, with `_` after a prefix one, or a function's name. */
  | { kind: 'operation'; operation: string; operands: ExpressionTree[] }
);

export function treeOf({ node, type, operands, evaluate }: Part, catalogue: Catalogue): ExpressionTree {
  const operation = operands.length > 0 && operationOf(node)?.[0];
  if (operation) return { type, kind: 'operation', operation, operands: operands.map((one) => treeOf(one, catalogue)) };
  const [tested, name] = [testedBy(node, catalogue), nameOf(node, catalogue)];
  if (tested !== undefined) return { type, kind: 'presence', name: tested };
  const value = evaluate({});
  return value === undefined ? { type, kind: 'variable', name: name ?? '' } : { type, kind: 'value', value };
}

/** `steps` counts the operations of one evaluation, at most. */
export function buildTerm(root: ASTNode, catalogue: Catalogue, resolve: Resolve) {
  const faults: Fault[] = [];
  let steps = 0;
  const refuse = ({ start, end }: { start: number; end: number }, message: string, needsSource?: true) => {
    if (!faults.some((fault) => fault.start === start && fault.message === message)) {
      faults.push({ message, start, end, ...(needsSource && { needsSource }) });
    }
    return undefined;
  };

  function leafOf(node: ASTNode): Term | string | undefined {
    const name = nameOf(node, catalogue) ?? testedBy(node, catalogue);
    if (name !== undefined) return resolve(name, node.op === 'in' || node.op === 'call');
    const value = typeof node.args === 'bigint' ? Number(node.args) : node.args;
    if (typeof value === 'number' && !Number.isFinite(value)) return 'This number is too large.';
    if (node.op === 'value' && /^(number|string|boolean)$/.test(typeof value)) return literal(value as Value);
    const advice = 'Use variables, literals, operators and functions, and a list only after "in".';
    return `${catalogue.users} cannot use "${shown(node)}". ${advice}`;
  }

  function build(node: ASTNode, depth: number): Part | undefined {
    steps++;
    if (faults.length >= MOST_FAULTS) return undefined;
    if (depth > MOST_DEPTH) return refuse(root, TOO_DEEP, true);
    const [operation, children] = (testedBy(node, catalogue) === undefined && operationOf(node)) || [];
    if (!operation || !children) {
      const leaf = leafOf(node);
      return typeof leaf === 'string' ? refuse(node, leaf) : leaf && { ...leaf, node, operands: [] };
    }
    if (operation === 'has') return refuse(node, 'Give has one variable, as in has(host.idleCores).');
    if (node.op === 'call' && !own(FUNCTIONS, operation)) {
      const isCast = /^(u?int|double|float)$/.test(operation);
      const advice = isCast
        ? 'All numbers are of one type; floor(x) rounds down.'
        : suggest(operation, Object.keys(FUNCTIONS));
      const place = { start: node.start, end: node.start + operation.length };
      return refuse(place, `There is no function "${operation.slice(0, 100)}". ${advice}`);
    }
    const operands = children.map((child) => build(child, depth + 1));
    if (!operands.every((operand) => operand !== undefined)) return undefined;
    const type = resultOf(
      operation,
      operands.map((operand) => operand.type),
    );
    if (!type) {
      const culprit = /^(&&|\|\|)$/.test(operation) && operands.find((operand) => operand.type !== 'boolean');
      return refuse(culprit ? culprit.node : node, mismatch(operation, operands), true);
    }
    if (operation === '+' && type === 'string') steps += JOIN_STEPS;
    const runs = operands.map((operand) => operand.evaluate);
    return { type, evaluate: runOf(operation, type, runs), node, operands };
  }

  const part = build(root, 0);
  return { part, faults, steps };
}
