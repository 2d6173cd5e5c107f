// Edits of a rule's text. Each changes one stretch, so comments, layout and line ends stay as they were typed.
import { LIMITS, Refusal, type RuleMode } from '@scansion/protocol';
import { isCollection, isMap, isNode, isSeq, type Node, stringify } from 'yaml';
import { checkRule, parseRule, RULE_FILE } from './parse-rule.ts';
import { evaluateRule, type Rule } from './rule.ts';
import type { RuleTest } from './schema.ts';
import type { Variables } from './variables.ts';
import { readsAt } from './view-rule.ts';
import { positionOf, readYaml } from './yaml-file.ts';
import { entryAt } from './yaml-places.ts';

const SOURCE_NAME = 'rule';
const ROUNDINGS = [3, 4, 6, 9, 12];

const startOf = (node: unknown) => (isNode(node) && node.range?.[0]) || 0;
const endOf = (node: unknown) => (isNode(node) && node.range?.[1]) || 0;

function open(text: string) {
  const { root, plain, data, refusalAt } = readYaml(text, SOURCE_NAME, RULE_FILE);
  if (!isMap(root)) throw refusalAt([], 'Write "key: value" pairs');
  const newline = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const typedOffset = (offset: number) => {
    let at = text.startsWith('\uFEFF') ? 1 : 0;
    for (let left = offset; left > 0; left--) at += text.startsWith('\r\n', at) ? 2 : 1;
    return at;
  };
  const replace = (start: number, end: number, written: string) =>
    text.slice(0, typedOffset(start)) + written.replaceAll('\n', newline) + text.slice(typedOffset(end));
  /** Adds lines below the one on which a node ends, indented as far as another starts. */
  const addBelow = (node: unknown, level: Node, lines: string) => {
    const at = `${plain}\n`.indexOf('\n', endOf(node) - 1);
    const indent = ' '.repeat(positionOf(plain, startOf(level)).column - 1);
    return replace(at, at, `\n${lines.trimEnd()}`.replaceAll('\n', `\n${indent}`));
  };
  /** Adds an item at the end of `{…}` or `[…]`. */
  const addInside = (collection: Node, last: unknown, item: string) => {
    const at = last ? endOf(last) : startOf(collection) + 1;
    return replace(at, at, last ? `, ${item}` : item);
  };
  const last = root.items.at(-1);
  return {
    root,
    plain,
    data: data as Record<string, unknown>,
    last: last?.value ?? last?.key,
    replace,
    addBelow,
    addInside,
  };
}

/** Throws a Refusal for a text that is not YAML. */
export function withMode(text: string, mode: RuleMode): string {
  const { root, plain, data, last, replace, addBelow, addInside } = open(text);
  if ((data.mode === undefined ? 'act' : data.mode) === mode) return text;
  const { key, value, isExact } = entryAt(root, ['mode']);
  if (isExact) {
    const old = plain.slice(startOf(value), endOf(value)).trimEnd();
    if (!old) return replace(startOf(key), plain.indexOf(':', endOf(key)) + 1, `mode: ${mode}`);
    const quote = /^["']/.exec(old)?.[0] ?? '';
    return replace(startOf(value), startOf(value) + old.length, quote + mode + quote);
  }
  // Quoted, since the text may be JSON.
  if (root.flow) return addInside(root, last, `"mode": "${mode}"`);
  return addBelow(root.get('id', true) ?? last, root, `mode: ${mode}`);
}

function expectationOf(rule: Rule, variables: Variables): RuleTest['expect'] {
  const result = evaluateRule(rule, variables);
  if (typeof result === 'string') return result;
  return result.proposal ? { [result.proposal.knob]: result.proposal.value } : 'fires';
}

/** What the rule reads, to the fewest digits at which it decides the same. */
function testOf(rule: Rule, variables: Variables): Pick<RuleTest, 'given' | 'expect'> {
  const known = readsAt(rule, variables).flatMap((name) => {
    const value = variables[name];
    return value === undefined ? [] : [[name, value] as const];
  });
  const rounded = ROUNDINGS.map((digits) =>
    Object.fromEntries(
      known.map(([name, value]) => {
        if (typeof value !== 'number' || Number.isInteger(value)) return [name, value];
        return [name, Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits))];
      }),
    ),
  );
  const expect = expectationOf(rule, variables);
  const given = rounded.find((one) => JSON.stringify(expectationOf(rule, one)) === JSON.stringify(expect));
  return { given: given ?? Object.fromEntries(known), expect };
}

function addTest(text: string, test: RuleTest): string {
  const { root, last, replace, addBelow, addInside } = open(text);
  const { key, value: tests, isExact } = entryAt(root, ['tests']);
  const [json, block] = [JSON.stringify(test), stringify([test], { lineWidth: 0 })];
  const nested = block.trimEnd().replace(/^/gm, '  ');
  if (!isExact)
    return root.flow ? addInside(root, last, `"tests": [${json}]`) : addBelow(last, root, `tests:\n${nested}`);
  if (isSeq(tests) && tests.items.length > 0) {
    const final = tests.items.at(-1);
    return tests.flow ? addInside(tests, final, json) : addBelow(final, tests, block);
  }
  if (root.flow) return replace(endOf(key), Math.max(endOf(key), endOf(tests)), `: [${json}]`);
  // An empty list, or a null that is written out, makes way for the block.
  if (isCollection(tests) || endOf(tests) > startOf(tests))
    return addTest(replace(endOf(key), endOf(tests), ':'), test);
  return addBelow(key, root, nested);
}

/** The text with one moment as its last test. Throws a Refusal if it is not a valid rule, or would no longer be one. */
export function withTest(text: string, variables: Variables, name: string): string {
  const rule = parseRule(text, SOURCE_NAME);
  const title = name.replace(/\s+/g, ' ').trim().slice(0, LIMITS.nameLength);
  const edited = addTest(text, { ...(title && { name: title }), ...testOf(rule, variables) });
  const { problems, tests } = checkRule(edited);
  if (tests.length === rule.tests.length + 1) return edited;
  throw new Refusal('bad-input', `The test cannot be added. ${problems[0]?.message ?? 'Write "tests" as a list.'}`);
}
