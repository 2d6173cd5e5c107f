// The only module that knows the CEL library. Every number is a double, so `x * 2`, `x == 4` and `1/2` mean what a
// person means. There are no loops or regular expressions, so an expression's cost is bounded by its length.
import {
  type ASTNode,
  TypeError as CelTypeError,
  Environment,
  EvaluationError,
  ParseError,
} from '@marcbachmann/cel-js';
import { LIMITS, Refusal, type Unit } from '@scansion/protocol';
import { suggest } from './suggest.ts';
import { isVariable, VARIABLE_NAMES, VARIABLES, type Value, type ValueType, type Variables } from './variables.ts';

/** Variables by group, and `let` values by name. */
export type Bindings = Record<string, Value | Record<string, Value>>;

export interface Expression {
  type: ValueType;
  /** Known only if the expression is just a name. */
  unit: Unit | undefined;
  reads: string[];
  /** Undefined means no data: something that it needs is missing, or a number is not finite. */
  evaluate(bindings: Bindings): Value | undefined;
}

const CEL_TYPES = { number: 'double', boolean: 'bool', string: 'string' } as const;
const VALUE_TYPES: Record<string, ValueType> = { double: 'number', bool: 'boolean', string: 'string' };
const FUNCTIONS = ['abs', 'ceil', 'floor', 'has', 'max', 'min', 'round', 'sqrt', 'string'];
const OPERATORS = new Set(['&&', '||', '==', '!=', '<', '<=', '>', '>=', 'in']);
const ARITHMETIC = new Set(['+', '-', '*', '/', '%']);

function grouped<Leaf>(entries: [string, Leaf][]): Record<string, Record<string, Leaf>> {
  const groups: Record<string, Record<string, Leaf>> = {};
  for (const [name, leaf] of entries) {
    const [group = '', field = ''] = name.split('.');
    groups[group] = { ...groups[group], [field]: leaf };
  }
  return groups;
}

function finite(value: number): number {
  if (!Number.isFinite(value)) throw new EvaluationError('Not a finite number');
  return value;
}

const SCHEMAS = grouped(VARIABLE_NAMES.map((name) => [name, CEL_TYPES[VARIABLES[name].type]]));

function newEnvironment(): Environment {
  const environment = new Environment()
    .registerOperator('double % double', (a: number, b: number) => a % b)
    .registerFunction('finite(double): double', finite)
    .registerFunction('finite(string): string', (text: string) => text.slice(0, LIMITS.textLength))
    .registerFunction('min(double, double): double', (a: number, b: number) => Math.min(a, b))
    .registerFunction('max(double, double): double', (a: number, b: number) => Math.max(a, b));
  for (const name of ['abs', 'ceil', 'floor', 'round', 'sqrt'] as const) {
    environment.registerFunction(`${name}(double): double`, (value: number) => finite(Math[name](value)));
  }
  for (const [name, schema] of Object.entries(SCHEMAS)) environment.registerVariable({ name, schema });
  return environment;
}

export function bind(variables: Variables): Bindings {
  const known = VARIABLE_NAMES.flatMap((name): [string, Value][] => {
    const value = variables[name];
    return value === undefined || (typeof value === 'number' && !Number.isFinite(value)) ? [] : [[name, value]];
  });
  return { ...Object.fromEntries(Object.keys(SCHEMAS).map((group) => [group, {}])), ...grouped(known) };
}

function nameOf(node: ASTNode): string | undefined {
  if (node.op === 'id') return node.args;
  const owner = node.op === '.' ? nameOf(node.args[0]) : undefined;
  return node.op === '.' && owner !== undefined ? `${owner}.${node.args[1]}` : undefined;
}

/** Writes the tree out again, with integers as doubles and every sum or quotient checked to be finite. */
function rewrite(node: ASTNode, read: (name: string) => string): string {
  const name = nameOf(node);
  if (name !== undefined) return read(name);
  const each = (nodes: ASTNode[]) => nodes.map((child) => rewrite(child, read));
  if (node.op === 'value') {
    const literal = typeof node.args === 'bigint' ? Number(node.args) : node.args;
    if (typeof literal === 'number') return literal.toExponential();
    if (typeof literal === 'string' || typeof literal === 'boolean') return JSON.stringify(literal);
  }
  if (node.op === '!_' || node.op === '-_') return `${node.op[0]}(${rewrite(node.args, read)})`;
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
  throw new Refusal('bad-input', `Rules cannot use "${text}". Use variables, literals, operators and functions.`);
}

/** The names that one rule's expressions may read: the catalogue, and its `let` values so far. */
export class Scope {
  #environment = newEnvironment();
  readonly #locals = new Map<string, Expression>();

  define(name: string, expression: Expression): void {
    if (this.#environment.hasVariable(name) || /^(true|false|null|in)$/.test(name)) {
      throw new Refusal('bad-input', `The name "${name}" is taken. Choose another.`);
    }
    try {
      this.#environment = this.#environment.clone().registerVariable(name, CEL_TYPES[expression.type]);
    } catch {
      throw new Refusal('bad-input', `CEL reserves the name "${name}". Choose another.`);
    }
    this.#locals.set(name, expression);
  }

  /** Throws a Refusal for an expression that is not valid, or not of the wanted type. */
  compile(source: string, wanted?: ValueType): Expression {
    try {
      const expression = this.#compile(source);
      if (!wanted || expression.type === wanted) return expression;
      throw new Refusal('bad-input', `This must give a ${wanted}, but gives a ${expression.type}.`);
    } catch (error) {
      if (error instanceof ParseError || error instanceof CelTypeError || error instanceof EvaluationError) {
        throw new Refusal('bad-input', `${error.summary}, in "${source.trim().slice(0, 200)}".`);
      }
      throw error;
    }
  }

  #compile(source: string): Expression {
    const reads = new Set<string>();
    const { ast } = this.#environment.parse(source);
    const program = this.#environment.parse(
      rewrite(ast, (name) => {
        if (!isVariable(name) && !this.#locals.has(name)) {
          const hint = suggest(name, [...VARIABLE_NAMES, ...this.#locals.keys()]);
          throw new Refusal('bad-input', `"${name}" is not a variable or an earlier "let". ${hint}`);
        }
        reads.add(name);
        return name;
      }),
    );
    const checked = program.check();
    if (checked.error) throw checked.error;
    const type = VALUE_TYPES[checked.type ?? ''];
    if (!type) throw new Refusal('bad-input', `This must give a number, a boolean or a string, not ${checked.type}.`);
    const name = nameOf(ast) ?? '';
    const unit = (isVariable(name) ? VARIABLES[name] : this.#locals.get(name))?.unit;
    const evaluate = (bindings: Bindings): Value | undefined => {
      try {
        return program(bindings);
      } catch (error) {
        if (error instanceof EvaluationError) return undefined;
        throw error;
      }
    };
    return { type, unit, reads: [...reads], evaluate };
  }
}
