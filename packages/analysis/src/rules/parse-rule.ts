// Whatever is wrong with a rule's text is found here, and refused with its place. A parsed rule cannot fail later.
import { AFFINITY_KNOB, formatBytes, LIMITS, messageOf, Refusal } from '@scansion/protocol';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { Scope } from './cel.ts';
import type { Rule } from './rule.ts';
import { ruleSchema } from './schema.ts';
import { compileTemplate } from './template.ts';
import { isVariable } from './variables.ts';

type Path = PropertyKey[];

/** Where the key at the end of the path is written; failing that, the nearest key above it. */
function offsetOf(node: unknown, [step, ...rest]: Path): number | undefined {
  if (isSeq(node) && typeof step === 'number') {
    const item = node.items[step];
    return offsetOf(item, rest) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  if (!isMap(node)) return undefined;
  const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
  return pair && (offsetOf(pair.value, rest) ?? (isNode(pair.key) ? pair.key.range?.[0] : undefined));
}

function readYaml(text: string, sourceName: string) {
  const lineCounter = new LineCounter();
  const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const document = parseDocument(plain, { lineCounter, prettyErrors: false, logLevel: 'error' });
  const refusal = (offset: number, cause: string) => {
    const { line, col } = lineCounter.linePos(offset);
    return new Refusal('bad-input', `${sourceName}:${line}:${col}: ${cause}${/[.?]$/.test(cause) ? '' : '.'}`);
  };
  const refusalAt = (path: Path, cause: string) =>
    refusal(offsetOf(document.contents, path) ?? 0, path.length ? `${path.join('.').slice(0, 200)}: ${cause}` : cause);
  const [error] = document.errors;
  if (error?.code === 'MULTIPLE_DOCS') throw refusal(error.pos[0], 'A file holds one rule. Move this to its own file');
  if (error) throw refusal(error.pos[0], `This is not valid YAML: ${error.message}`);
  if (!document.contents) throw refusal(0, 'The file is empty. A rule needs "id", "when" and "say"');
  try {
    return { data: document.toJS({ maxAliasCount: 100 }) as unknown, refusalAt };
  } catch (cause) {
    throw refusal(0, `Its YAML aliases cannot be expanded, so write the values out: ${messageOf(cause)}`);
  }
}

/** Throws a Refusal that names the line, the key and the cause. */
export function parseRule(text: string, sourceName: string): Rule {
  if (new TextEncoder().encode(text).length > LIMITS.ruleBytes) {
    throw new Refusal(
      'too-large',
      `${sourceName} is over ${formatBytes(LIMITS.ruleBytes)}. Shorten or split the rule.`,
    );
  }
  const { data, refusalAt } = readYaml(text, sourceName);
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
  const scope = new Scope();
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
