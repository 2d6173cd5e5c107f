// The adapter: only this and cel-tree.ts know the CEL library. Every number is a double, so `x * 2`, `x == 4` and `1/2`
// mean what a person means. There are no loops or regular expressions, so an expression's cost is bounded by its
// length.
import { TypeError as CelTypeError, Environment, EvaluationError, ParseError } from '@marcbachmann/cel-js';
import { LIMITS, Refusal, type Unit } from '@scansion/protocol';
import { type Catalogue, lookUp, own } from './catalogue.ts';
import { conjunctsOf, nameOf, rewrite } from './cel-tree.ts';
import type { Value, ValueType } from './variables.ts';

/** Variables and `let` values, by full name. */
export type Bindings = Record<string, Value | undefined>;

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

// One error serves every time, since taking a stack trace costs more than an evaluation.
const NO_DATA = new EvaluationError('No data');

function finite(value: number): number {
  if (!Number.isFinite(value)) throw NO_DATA;
  return value;
}

// Each variable is rewritten as a call that reads these. So one environment serves every catalogue, open groups too.
let current: Bindings = {};

const ENVIRONMENT = new Environment()
  .registerOperator('double % double', (a: number, b: number) => a % b)
  .registerFunction('finite(double): double', finite)
  .registerFunction('finite(string): string', (text: string) => text.slice(0, LIMITS.textLength))
  .registerFunction('min(double, double): double', (a: number, b: number) => Math.min(a, b))
  .registerFunction('max(double, double): double', (a: number, b: number) => Math.max(a, b))
  .registerFunction('known(string): bool', (name: string) => current[name] !== undefined);
for (const name of ['abs', 'ceil', 'floor', 'round', 'sqrt'] as const) {
  ENVIRONMENT.registerFunction(`${name}(double): double`, (value: number) => finite(Math[name](value)));
}
for (const [type, celType] of Object.entries(CEL_TYPES)) {
  ENVIRONMENT.registerFunction(`read_${type}(string): ${celType}`, (name: string) => {
    const value = current[name];
    if (typeof value !== type) throw NO_DATA;
    return value;
  });
}

/** A copy, in which a number that is not finite is unknown. */
export function bind(variables: Bindings): Bindings {
  const known = Object.entries(variables).filter(([, value]) => typeof value !== 'number' || Number.isFinite(value));
  return Object.fromEntries(known);
}

/** The names that expressions may read: a catalogue, and a rule's `let` values so far. */
export class Scope {
  readonly #catalogue: Catalogue;
  readonly #locals = new Map<string, Expression>();

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
  }

  define(name: string, expression: Expression): void {
    const isGroup = Object.keys(this.#catalogue.variables).some((variable) => variable.startsWith(`${name}.`));
    if (isGroup || this.#locals.has(name) || ENVIRONMENT.hasVariable(name) || /^(true|false|null|in)$/.test(name)) {
      throw new Refusal('bad-input', `The name "${name}" is taken. Choose another.`);
    }
    try {
      ENVIRONMENT.clone().registerVariable(name, CEL_TYPES[expression.type]);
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

  /** The parts that `&&` joins in a valid expression, each as it was typed. */
  conjuncts(source: string): string[] {
    return conjunctsOf(ENVIRONMENT.parse(source).ast);
  }

  #find(name: string) {
    return lookUp(this.#catalogue, name) ?? this.#locals.get(name);
  }

  #compile(source: string): Expression {
    const catalogue = this.#catalogue;
    const names = new Set<string>();
    const { ast } = ENVIRONMENT.parse(source);
    const rewritten = rewrite(ast, catalogue, (name, isTest) => {
      const constant = own(catalogue.constants, name);
      if (constant !== undefined) return constant.toExponential();
      const variable = this.#find(name);
      if (!variable) {
        const known = [...Object.keys(catalogue.variables), ...this.#locals.keys()];
        throw new Refusal('bad-input', catalogue.explainUnknown(name, known));
      }
      names.add(name);
      return `${isTest ? 'known' : `read_${variable.type}`}(${JSON.stringify(name)})`;
    });
    const program = ENVIRONMENT.parse(rewritten);
    const checked = program.check();
    if (checked.error) throw checked.error;
    const type = VALUE_TYPES[checked.type ?? ''];
    if (!type) throw new Refusal('bad-input', `This must give a number, a boolean or a string, not ${checked.type}.`);
    const reads = [...names];
    // With no branch, one missing name settles the answer, and looking for it is far quicker than a throw.
    const needs = /&&|\|\||\?|known\(/.test(rewritten) ? [] : reads;
    const evaluate = (bindings: Bindings): Value | undefined => {
      for (const name of needs) if (bindings[name] === undefined) return undefined;
      current = bindings;
      try {
        return program();
      } catch (error) {
        if (error instanceof EvaluationError) return undefined;
        throw error;
      }
    };
    return { type, unit: this.#find(nameOf(ast, catalogue) ?? '')?.unit, reads, evaluate };
  }
}
