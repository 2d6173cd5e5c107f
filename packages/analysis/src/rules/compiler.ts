// Compiles the expressions of one rule, and keeps count of their mistakes, what they read and what they cost.

import type { Catalogue } from './catalogue.ts';
import { type Expression, Scope } from './cel.ts';
import type { Fault } from './cel-tree.ts';
import { Memo } from './memo.ts';
import { type Mistake, MOST_MISTAKES } from './mistakes.ts';
import { explainFault } from './rule-catalogue.ts';
import { checkTemplate, type Template } from './template.ts';
import type { ValueType } from './variables.ts';
import type { Path } from './yaml-places.ts';

/** A rule runs on every job each second. At this many steps, it takes about 5% of a core for 200 jobs. */
const MOST_STEPS = 10_000;

export class Compiler {
  readonly scope: Scope;
  readonly memo = new Memo();
  readonly mistakes: Mistake[] = [];
  /** The variables that the expressions name. */
  readonly reads = new Set<string>();
  readonly #costs: { path: Path; steps: number }[] = [];

  constructor(catalogue: Catalogue) {
    this.scope = new Scope(catalogue);
  }

  /** Null if there is none, or it has a mistake. `runs` is how often one evaluation of the rule may evaluate it. */
  expression(path: Path, source: string | undefined, wanted?: ValueType, runs = 1): Expression | null {
    if (source === undefined || this.mistakes.length >= MOST_MISTAKES) return null;
    const { expression = null, faults } = this.scope.check(source, wanted);
    this.#note(path, source, faults);
    for (const name of expression?.reads ?? []) this.reads.add(name);
    this.#costs.push({ path, steps: (expression?.steps ?? 0) * runs });
    return expression;
  }

  template(path: Path, text: string): Template {
    const { template, faults } = checkTemplate(text, this.scope);
    this.#note(path, text, faults);
    for (const name of template.flatMap((part) => (typeof part === 'string' ? [] : part.reads))) this.reads.add(name);
    const steps = template.reduce((sum, part) => sum + (typeof part === 'string' ? 1 : part.steps), 0);
    this.#costs.push({ path, steps });
    return template;
  }

  /** Blames the dearest expression, if all of them together cost too much. */
  checkCost(): void {
    const total = this.#costs.reduce((sum, { steps }) => sum + steps, 0);
    const [dearest] = this.#costs.toSorted((a, b) => b.steps - a.steps);
    if (!dearest || total <= MOST_STEPS) return;
    const advice = dearest.path[0] === 'minimise' ? 'Move what does not depend on the knob into "let"' : 'Shorten it';
    const message = `The rule could take ${total} steps for each sample, and the limit is ${MOST_STEPS}. ${advice}`;
    this.mistakes.push({ path: dearest.path, message });
  }

  #note(path: Path, source: string, faults: Fault[]): void {
    for (const fault of faults) this.mistakes.push({ path, message: explainFault(fault, source), at: fault });
  }
}
