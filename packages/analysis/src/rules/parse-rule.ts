// Whatever is wrong with a rule's text is found here, and refused with its place. A parsed rule cannot fail later.
import { AFFINITY_KNOB, formatBytes, LIMITS, messageOf, Refusal } from '@scansion/protocol';
import type { Catalogue } from './catalogue.ts';
import { Scope } from './cel.ts';
import type { Rule } from './rule.ts';
import { ruleSchema } from './schema.ts';
import { suggest } from './suggest.ts';
import { compileTemplate } from './template.ts';
import { isVariable, VARIABLES } from './variables.ts';
import { type Path, readYaml } from './yaml-file.ts';

const RULE_FILE = { noun: 'rule', needs: '"id", "when" and "say"' };

const CATALOGUE: Catalogue = {
  users: 'Rules',
  variables: VARIABLES,
  explainUnknown: (name, known) => `"${name}" is not a variable or an earlier "let". ${suggest(name, known)}`,
};

/** Throws a Refusal that names the line, the key and the cause. */
export function parseRule(text: string, sourceName: string): Rule {
  if (new TextEncoder().encode(text).length > LIMITS.ruleBytes) {
    throw new Refusal(
      'too-large',
      `${sourceName} is over ${formatBytes(LIMITS.ruleBytes)}. Shorten or split the rule.`,
    );
  }
  const { data, refusalAt } = readYaml(text, sourceName, RULE_FILE);
  const parsed = ruleSchema.safeParse(data, {
    error: (issue) => (issue.input === undefined ? 'This key is missing. Add it' : undefined),
  });
  if (!parsed.success) {
    // A mistyped key also leaves the right one missing, and the typo is the cause.
    const { issues } = parsed.error;
    const typo = issues.find((issue) => issue.code === 'unrecognized_keys');
    if (typo) throw refusalAt([...typo.path, ...typo.keys.slice(0, 1)], typo.message);
    throw refusalAt(issues[0]?.path ?? [], issues[0]?.message ?? 'This is not a rule');
  }

  const at = <Result>(path: Path, compile: () => Result): Result => {
    try {
      return compile();
    } catch (error) {
      throw refusalAt(path, messageOf(error));
    }
  };
  const file = parsed.data;
  const scope = new Scope(CATALOGUE);
  const lets: Rule['lets'] = Object.entries(file.let).map(([name, source]) =>
    at(['let', name], () => {
      const expression = scope.compile(source);
      scope.define(name, expression);
      return [name, expression];
    }),
  );
  const when = at(['when'], () => scope.compile(file.when, 'boolean'));
  const say = at(['say'], () => compileTemplate(file.say, scope));
  const part = file.focus;
  const focus = part ? at(['focus'], () => scope.compile(part, 'string')) : null;
  const price = file.cost;
  const cost = price ? at(['cost'], () => scope.compile(price, 'number')) : null;
  const written = file.action;
  const action = written
    ? {
        knob: at(['action', 'knob'], () => compileTemplate(written.knob, scope)),
        value: at(['action', 'value'], () =>
          scope.compile(written.value, written.knob === AFFINITY_KNOB ? 'string' : 'number'),
        ),
      }
    : null;
  const parts = [when, ...lets.map(([, expression]) => expression), ...say, action?.value, cost ?? undefined];
  const reads = [...new Set(parts.flatMap((part) => (typeof part === 'object' ? part.reads : [])))].filter(isVariable);
  const { id, finding = id, explains, severity, for: forSeconds, tests } = file;
  const patterns = file.pattern ?? null;
  return { id, finding, explains, patterns, focus, severity, lets, when, forSeconds, say, cost, action, reads, tests };
}
