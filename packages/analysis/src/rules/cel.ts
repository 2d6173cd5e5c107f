// The adapter: only this and the other cel-*.ts files know the CEL library. It parses and checks types, and closures
// evaluate. Every number is a double, so `x * 2`, `x == 4` and `1/2` mean what a person means. There are no loops or
// regular expressions, so an expression's cost is bounded by its length.
import { Refusal } from '@scansion/protocol';
import { type Catalogue, lookUp, own } from './catalogue.ts';
import { buildTerm, type ExpressionTree, literal, type Part, type Term, treeOf } from './cel-terms.ts';
import { conjunctsOf, type Fault, isFreeWord, namesIn, parseTree, textOf } from './cel-tree.ts';
import { type Run, read, readIfThere } from './operations.ts';
import type { ValueType, Variables } from './variables.ts';

export type Bindings = Variables;

export interface Expression extends Term {
  /** The catalogue's variables that it names itself. */
  reads: string[];
  /** The operations of one evaluation, at most. */
  steps: number;
  /** For translating it into another language. */
  tree(): ExpressionTree;
  /** The parts that `&&` joins, each as it was typed. */
  conjuncts(): { text: string; evaluate: Run }[];
}

const joined = (part: Part): Part[] => (part.node.op === '&&' ? part.operands.flatMap(joined) : [part]);

function presenceOf(run: Run): Term {
  return { type: 'boolean', evaluate: (variables) => run(variables) !== undefined };
}

/** The names that expressions may read: a catalogue, and what a rule defines. */
export class Scope {
  readonly #catalogue: Catalogue;
  readonly #locals = new Map<string, Term | undefined>();

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
  }

  isFree(name: string): boolean {
    return isFreeWord(name) && !Object.keys(this.#catalogue.variables).some((known) => known.startsWith(`${name}.`));
  }

  /** A name with no term is one whose own mistake is reported, so what reads it fails without a word. */
  define(name: string, term: Term | undefined): void {
    this.#locals.set(name, term);
  }

  undefine(name: string): void {
    this.#locals.delete(name);
  }

  /** Throws a Refusal for an expression that is not valid, or not of the wanted type. */
  compile(source: string, wanted?: ValueType): Expression {
    const { expression, faults } = this.check(source, wanted);
    if (expression) return expression;
    const { message = 'This is not an expression.', needsSource } = faults[0] ?? {};
    throw new Refusal('bad-input', needsSource ? `${message}, in "${source.trim().slice(0, 200)}".` : message);
  }

  check(source: string, wanted?: ValueType): { expression?: Expression; faults: Fault[] } {
    const tree = parseTree(source);
    if (!('op' in tree)) return { faults: [tree] };
    const reads = new Set<string>();
    const { part, faults, steps } = buildTerm(tree, this.#catalogue, (name, isTest) =>
      this.#resolve(name, isTest, reads),
    );
    if (!part) return { faults };
    const { type, unit, evaluate } = part;
    if (wanted && type !== wanted) {
      return {
        faults: [{ message: `This must give a ${wanted}, but gives a ${type}.`, start: 0, end: source.length }],
      };
    }
    const conjuncts = () => joined(part).map((one) => ({ text: textOf(one.node), evaluate: one.evaluate }));
    const asTree = () => treeOf(part, this.#catalogue);
    return { expression: { type, unit, evaluate, reads: [...reads], steps, tree: asTree, conjuncts }, faults };
  }

  /** The parts that `&&` joins in a valid expression, each as it was typed. */
  conjuncts(source: string): string[] {
    const tree = parseTree(source);
    return 'op' in tree ? conjunctsOf(tree) : [source];
  }

  /** The names in an expression, whether or not they mean anything. */
  namesIn(source: string): ReturnType<typeof namesIn> {
    const tree = parseTree(source);
    return 'op' in tree ? namesIn(tree, this.#catalogue) : [];
  }

  #resolve(name: string, isTest: boolean, reads: Set<string>): Term | string | undefined {
    const catalogue = this.#catalogue;
    const constant = own(catalogue.constants, name);
    if (constant !== undefined) return literal(constant);
    if (this.#locals.has(name)) {
      const local = this.#locals.get(name);
      return local && isTest ? presenceOf(local.evaluate) : local;
    }
    const variable = lookUp(catalogue, name);
    if (!variable) return catalogue.explainUnknown(name, [...this.#locals.keys(), ...Object.keys(catalogue.variables)]);
    reads.add(name);
    const { type, unit } = variable;
    return isTest ? presenceOf(readIfThere(name, read(name, type))) : { type, unit, evaluate: read(name, type) };
  }
}
