// Whatever is wrong with a rule's text is found here, and refused with its place. A parsed rule cannot fail later.

import { formatBytes, LIMITS, Refusal, type RuleCheck, type RuleProblem } from '@scansion/protocol';
import { explainIssue } from '@scansion/protocol/schemas';
import { isScalar } from 'yaml';
import { compileBody } from './compile-rule.ts';
import { Compiler } from './compiler.ts';
import { checkKnobs } from './knob-names.ts';
import { foldCase } from './letter-case.ts';
import { givenMistakes, type Mistake, MOST_MISTAKES, NO_CHOICE_FITS, shapeMistakes } from './mistakes.ts';
import type { Rule, RuleBody } from './rule.ts';
import { catalogueOf } from './rule-catalogue.ts';
import { type RuleFile, ruleSchema } from './schema.ts';
import { faultOf } from './test-rule.ts';
import { openYaml, plainOf, positionOf, problemOf, refusalOf } from './yaml-file.ts';
import { entryAt, type Path, type Span, spanOf, spanWithin } from './yaml-places.ts';

export const RULE_FILE = {
  noun: 'rule',
  needs: '"id", "when" and "say"',
  typedKeys: ['job', 'labels'],
  tidy: foldCase,
};
const TOO_LARGE = `The rule is over ${formatBytes(LIMITS.ruleBytes)}. Shorten or split it.`;

type Placed = { problem: RuleProblem; path?: Path };
type Reading =
  { rule: Rule; root: unknown; plain: string; warnings: RuleProblem[] } | { placed: [Placed, ...Placed[]] };

/** FNV-1a, twice over with different primes. It tells texts apart, and guards nothing. */
function stampOf(text: string): string {
  let [first, second] = [0x811c9dc5, 0x811c9dc5];
  for (let at = 0; at < text.length; at++) {
    first = Math.imul(first ^ text.charCodeAt(at), 0x01000193);
    second = Math.imul(second ^ text.charCodeAt(at), 0x5bd1e995);
  }
  return [first, second].map((half) => (half >>> 0).toString(36).padStart(7, '0')).join('');
}

function aboutOf(plain: string, say: string): string {
  const lines = plain.split('\n').map((line) => line.trim());
  const top = lines.slice(
    0,
    lines.findIndex((line) => !/^(#|---$|$)/.test(line)),
  );
  const comments = top.filter((line) => line.startsWith('#') && !line.includes('yaml-language-server:'));
  const about = comments.map((line) => line.replace(/^#+/, '')).join(' ');
  return (about.trim() || say).replace(/\s+/g, ' ').trim().slice(0, LIMITS.textLength);
}

function spanFor({ path, at }: Mistake, root: unknown, plain: string): Span {
  const { key, value, isExact } = entryAt(root, path);
  const within = isExact && typeof at === 'object' && isScalar(value) && spanWithin(value, plain, at);
  const ofValue = isExact && at !== 'key' ? spanOf(value, plain) : undefined;
  const exact = within || ofValue || spanOf(key, plain);
  if (exact) return exact;
  // A key is missing from a mapping that has no key of its own, so its first line stands for it.
  const { start = 0, end = 0 } = spanOf(value, plain) ?? {};
  return { start, end: Math.min(end, `${plain}\n`.indexOf('\n', start)) };
}

/** The file without its faulty keys, so that the expressions in the rest can be checked in the same pass. */
function soundPartOf(data: unknown, issues: { path: Path }[]): RuleFile | undefined {
  const faulty = new Set(issues.map(({ path }) => path[0]));
  if (typeof data !== 'object' || !data || faulty.has('let') || faulty.has('fix') || faulty.has('minimise'))
    return undefined;
  const entries = Object.entries(data);
  // An unknown key may be a mistyped `let`, whose names would then all seem unknown.
  if (entries.some(([key, value]) => !Object.hasOwn(ruleSchema.shape, key) && typeof value === 'object')) return;
  const sound = entries.filter(([key]) => Object.hasOwn(ruleSchema.shape, key) && !faulty.has(key));
  return ruleSchema.safeParse({ id: 'x', when: true, say: 'x', ...Object.fromEntries(sound) }).data;
}

function ruleOf(file: RuleFile, body: RuleBody, text: string, plain: string): Rule {
  const { id, finding = id, explains = [], mode, priority, severity } = file;
  return {
    ...body,
    id,
    about: aboutOf(plain, file.say),
    stamp: stampOf(text),
    mode,
    priority,
    finding,
    explains,
    patterns: file.pattern ?? null,
    jobs: file.job ?? null,
    labels: file.labels ?? null,
    severity,
    forSeconds: file.for,
    cooldownSeconds: file.cooldown,
    tests: file.tests ?? [],
  };
}

/** Where no choice of a union fits, `shapeMistakes` looks into the choices. */
const explainUnlessChoice: typeof explainIssue = (issue) =>
  issue.code === 'invalid_union' ? NO_CHOICE_FITS : explainIssue(issue);

function readRule(text: string, { checksKnobs = true } = {}): Reading {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(LIMITS.ruleBytes));
  if (read < text.length) {
    const kept = plainOf(text.slice(0, read + 1));
    return { placed: [{ problem: problemOf(kept, { start: kept.length - 1, end: 0, message: TOO_LARGE }) }] };
  }
  const plain = plainOf(text);
  const opened = openYaml(plain, RULE_FILE);
  if ('message' in opened) return { placed: [{ problem: problemOf(plain, opened) }] };
  const { data, root } = opened;
  const parsed = ruleSchema.safeParse(data, { reportInput: true, error: explainUnlessChoice });
  const issues = parsed.error?.issues ?? [];
  const file = parsed.data ?? soundPartOf(data, issues);
  const compiler = new Compiler(catalogueOf(file));
  const body = file ? compileBody(file, compiler) : [];
  // An expression with a mistake may be the one that reads the knob.
  const knobs = checksKnobs && file && !Array.isArray(body) ? checkKnobs(file, compiler.reads) : undefined;
  const mistakes = [
    ...shapeMistakes(issues),
    ...(Array.isArray(body) ? body : []),
    ...(file ? givenMistakes(file) : []),
    ...(knobs?.mistakes ?? []),
  ];
  const faultFor = (mistake: Mistake) => ({
    ...spanFor(mistake, root, plain),
    message: mistake.message,
    path: mistake.path,
  });
  if (file && !Array.isArray(body) && mistakes.length === 0) {
    const warnings = knobs?.warnings.map((warning) => problemOf(plain, faultFor(warning))) ?? [];
    return { rule: ruleOf(file, body, text, plain), root, plain, warnings };
  }
  const [first = { problem: problemOf(plain, { start: 0, end: 0, message: 'This is not a rule' }) }, ...rest] = mistakes
    .slice(0, MOST_MISTAKES)
    .map(faultFor)
    .sort((a, b) => a.start - b.start)
    .map((fault) => ({ problem: problemOf(plain, fault), path: fault.path }));
  return { placed: [first, ...rest] };
}

function ruleIn(reading: Reading, sourceName: string): Rule {
  if ('rule' in reading) return reading.rule;
  const [{ problem, path }] = reading.placed;
  const refusal = refusalOf(sourceName, problem, path);
  throw problem.message === TOO_LARGE ? new Refusal('too-large', refusal.message) : refusal;
}

/** Throws a Refusal that names the line, the column, the key and the cause of the first mistake. */
export function parseRule(text: string, sourceName: string): Rule {
  return ruleIn(readRule(text), sourceName);
}

/** For a rule that is in force. A knob that only looks misspelt may be a program's own, so it does not stop the rule. */
export function parseStoredRule(text: string, sourceName: string): Rule {
  return ruleIn(readRule(text, { checksKnobs: false }), sourceName);
}

/** A text's mistakes, or else how its tests come out. */
export function checkRule(text: string): RuleCheck {
  const reading = readRule(text);
  if (!('rule' in reading)) return { id: null, problems: reading.placed.map(({ problem }) => problem), tests: [] };
  const { rule, root, plain, warnings } = reading;
  const tests = rule.tests.map((test, index) => ({
    name: test.name ?? `test ${index + 1}`,
    ...positionOf(plain, entryAt(root, ['tests', index]).value?.range?.[0] ?? 0),
    fault: faultOf(rule, test),
  }));
  return { id: rule.id, problems: [], ...(warnings.length > 0 && { warnings }), tests };
}
