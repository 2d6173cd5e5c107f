import { AFFINITY_KNOB } from '@scansion/protocol';
import { lookUp } from './catalogue.ts';
import { compileLocals, readsOf } from './compile-locals.ts';
import type { Compiler } from './compiler.ts';
import type { Mistake } from './mistakes.ts';
import type { FixBody, RuleBody } from './rule.ts';
import { RULE_CATALOGUE } from './rule-catalogue.ts';
import type { RuleFile } from './schema.ts';

function evidenceFor(name: string): RuleBody['evidence'] {
  const { unit, meaning = '' } = lookUp(RULE_CATALOGUE, name) ?? {};
  // A knob's bounds say nothing about the job.
  return unit && !/^knobM(in|ax)\./.test(name) ? [{ name, meaning, unit }] : [];
}

const NOT_IN_A_FIX = ['action', 'minimise', 'focus', 'cost', 'finding', 'explains'] as const;

function compileFix(file: RuleFile, compiler: Compiler): RuleBody['fix'] {
  const { fix } = file;
  if (!fix) return null;
  for (const key of NOT_IN_A_FIX.filter((each) => file[each] !== undefined))
    compiler.mistakes.push({
      path: [key],
      at: 'key',
      message: 'A fix gives no finding of its own. Put this in another rule',
    });
  const templates = (key: 'add' | 'flags') =>
    (fix[key] ?? []).map((word, at) => compiler.template(['fix', key, at], word));
  const pairs = (key: 'env' | 'options'): FixBody['env'] =>
    Object.entries(fix[key] ?? {}).map(([name, value]) => [
      compiler.template(['fix', key], name),
      compiler.template(['fix', key, name], value),
    ]);
  return {
    findings: fix.for,
    env: pairs('env'),
    options: pairs('options'),
    programs: fix.program,
    remove: fix.remove ?? [],
    add: templates('add'),
    use: fix.use === undefined ? undefined : compiler.template(['fix', 'use'], fix.use),
    flags: templates('flags'),
    gain: compiler.expression(['fix', 'gain'], fix.gain, 'number'),
  };
}

/** Gives the rule's expressions, or all that is wrong with them. */
export function compileBody(file: RuleFile, compiler: Compiler): RuleBody | Mistake[] {
  const { lets, solve, reads: localReads } = compileLocals(file, compiler);
  const when = compiler.expression(['when'], file.when, 'boolean');
  const say = compiler.template(['say'], file.say);
  const focus = compiler.expression(['focus'], file.focus, 'string');
  const cost = compiler.expression(['cost'], file.cost, 'number');
  const knob = file.action ? compiler.template(['action', 'knob'], file.action.knob) : [];
  const isAffinity = file.action?.knob === AFFINITY_KNOB;
  // `0-3` is a list of CPUs here, and no subtraction.
  const source = isAffinity ? file.action?.value.replace(/^\d+([-,]\d+)*$/, "'$&'") : file.action?.value;
  const value = compiler.expression(['action', 'value'], source, isAffinity ? 'string' : 'number');
  const gain = compiler.expression(['action', 'gain'], file.action?.gain, 'number');
  const fix = compileFix(file, compiler);
  compiler.checkCost();
  if (!when || compiler.mistakes.length > 0) return compiler.mistakes;
  const readsAnyKnob = Boolean(file.minimise?.knob.includes('{'));
  const reads = [
    ...new Set([
      ...when.reads,
      ...localReads,
      ...readsOf([...say, value, cost, gain, focus, ...knob]),
      ...(fix ? compiler.reads : []),
    ]),
  ];
  const action = value && { knob, value, gain };
  const { memo } = compiler;
  return {
    memo,
    lets,
    solve,
    when,
    say,
    focus,
    cost,
    action,
    fix,
    reads,
    readsAnyKnob,
    evidence: reads.flatMap(evidenceFor),
  };
}
