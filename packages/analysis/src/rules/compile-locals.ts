// The names that a rule defines: its `let` values and what `minimise` finds. Each is compiled after those that it reads.
import type { Expression } from './cel.ts';
import type { Term } from './cel-terms.ts';
import type { Compiler } from './compiler.ts';
import { MOST_EVALUATIONS } from './minimum.ts';
import { knobVariables, type Solution, solve } from './own-model.ts';
import type { RuleBody } from './rule.ts';
import type { RuleFile } from './schema.ts';
import type { Template } from './template.ts';
import { BEST_VARIABLES, type Variables } from './variables.ts';
import type { Path } from './yaml-places.ts';

interface Definition {
  names: string[];
  sources: [path: Path, source: string | undefined][];
  compile(): void;
}

/** The search, then the times now and at the value that is asked for. */
const TIME_RUNS = MOST_EVALUATIONS + 5;

export const readsOf = (parts: (Template[number] | null | undefined)[]) =>
  parts.flatMap((part) => (part && typeof part === 'object' ? part.reads : []));

function compileInOrder(definitions: Definition[], { scope, mistakes }: Compiler): void {
  const done = new Set<Definition>();
  const visit = (definition: Definition, trail: { definition: Definition; name: string }[]) => {
    if (done.has(definition)) return;
    const looped = new Set<Definition>();
    for (const [path, source = ''] of definition.sources) {
      for (const { name, ...at } of scope.namesIn(source)) {
        const needed = definitions.find(({ names }) => names.includes(name));
        if (!needed || looped.has(needed)) continue;
        const from = trail.findIndex((step) => step.definition === needed);
        if (from < 0) {
          visit(needed, [...trail, { definition: needed, name }]);
          continue;
        }
        looped.add(needed);
        const cycle = [name, ...trail.slice(from + 1).map((step) => step.name), name].join(' → ');
        mistakes.push({ path, at, message: `This makes a cycle: ${cycle}. Define one of them without the others` });
      }
    }
    done.add(definition);
    definition.compile();
  };
  for (const definition of definitions) visit(definition, [{ definition, name: definition.names[0] ?? '' }]);
}

function compileModel({ knob: written, as, ...sources }: NonNullable<RuleFile['minimise']>, compiler: Compiler) {
  const knob = compiler.template(['minimise', 'knob'], written);
  const from = compiler.expression(['minimise', 'from'], sources.from, 'number') ?? undefined;
  const to = compiler.expression(['minimise', 'to'], sources.to, 'number') ?? undefined;
  const argument = { value: 0 };
  compiler.scope.define(as, { type: 'number', evaluate: () => argument.value });
  const time = compiler.expression(['minimise', 'time'], sources.time, 'number', TIME_RUNS);
  compiler.scope.undefine(as);
  if (!time) return undefined;
  if (!compiler.scope.namesIn(sources.time).some(({ name }) => name === as)) {
    compiler.mistakes.push({ path: ['minimise', 'time'], message: `This must read "${as}", the value to try` });
  }
  const model = { knob, from, to, time, argument };
  return {
    solve: compiler.memo.once((variables) => solve(model, variables)),
    reads: [...(written.includes('{') ? [] : knobVariables(written)), ...readsOf([...knob, from, to, time])],
  };
}

export function compileLocals(file: RuleFile, compiler: Compiler): Pick<RuleBody, 'lets' | 'solve' | 'reads'> {
  const { scope, memo, mistakes } = compiler;
  const { let: written = {}, minimise } = file;
  const terms = new Map<string, Term>();
  const expressions = new Map<string, Expression | null>();
  let model: ReturnType<typeof compileModel>;
  const define = (name: string, term: Term) => {
    terms.set(name, term);
    scope.define(name, term);
  };
  const taken = (name: string) => `The name "${name}" is taken. Choose another`;

  const definitions: Definition[] = Object.entries(written).map(([name, source]) => {
    const path = ['let', name];
    if (!scope.isFree(name)) mistakes.push({ path, at: 'key', message: taken(name) });
    const compile = () => {
      const stray = scope.namesIn(source).find((one) => one.name === minimise?.as && !Object.hasOwn(written, one.name));
      if (stray) mistakes.push({ path, at: stray, message: `Only the "time" of "minimise" can read "${stray.name}"` });
      const expression = stray ? null : compiler.expression(path, source);
      expressions.set(name, expression);
      if (!expression) return;
      define(name, { type: expression.type, unit: expression.unit, evaluate: memo.once(expression.evaluate) });
    };
    return { names: [name], sources: [[path, source]], compile };
  });

  if (minimise) {
    const isTaken = !scope.isFree(minimise.as) || Object.hasOwn(written, minimise.as);
    if (isTaken) mistakes.push({ path: ['minimise', 'as'], message: taken(minimise.as) });
    const compile = () => {
      model = isTaken ? undefined : compileModel(minimise, compiler);
      const solved = model?.solve;
      for (const [name, { unit }] of solved ? Object.entries(BEST_VARIABLES) : []) {
        const field = name.slice('best.'.length) as keyof Solution & ('value' | 'time' | 'gain');
        define(name, { type: 'number', unit, evaluate: (variables: Variables) => solved?.(variables)?.[field] });
      }
    };
    // Blanking the plain text of the knob's name leaves its expressions, each at its own place.
    const inKnob = [...minimise.knob.matchAll(/\{([^{}]*)\}/g)].map(({ 1: source, index }): [Path, string] => [
      ['minimise', 'knob'],
      ' '.repeat(index + 1) + source,
    ]);
    const sources = (['time', 'from', 'to'] as const).map((key): Definition['sources'][number] => [
      ['minimise', key],
      minimise[key],
    ]);
    definitions.push({ names: Object.keys(BEST_VARIABLES), sources: [...inKnob, ...sources], compile });
  }

  const names = definitions.flatMap((definition) => definition.names);
  for (const name of names) scope.define(name, undefined);
  compileInOrder(definitions, compiler);
  return {
    lets: [...terms].sort(([a], [b]) => names.indexOf(a) - names.indexOf(b)),
    solve: model?.solve ?? null,
    reads: [...readsOf(names.map((name) => expressions.get(name))), ...(model?.reads ?? [])],
  };
}
