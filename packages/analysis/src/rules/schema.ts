// The shape of a rule file. Its descriptions feed the editor's help, the JSON Schema and the manual.
import { LIMITS, RULE_MODES } from '@scansion/protocol';
import { metricSchema, patternSchema } from '@scansion/protocol/schemas';
import * as z from 'zod';
import { suggest } from './suggest.ts';

const MOST_LETS = 32;
const MOST_TESTS = 200;
const MOST_NAMES = 32;
const SECONDS_IN = { ms: 0.001, s: 1, m: 60, min: 60, h: 3600 };
const DURATION = /^(\d{1,6}(?:\.\d+)?) ?(ms|s|m|min|h)$/;
const DURATION_HELP = 'Write a time with its unit, such as 500ms, 2s or 1m';
const TEXT_HELP = 'Write text here. If it starts with "{" or "[", put it in quotes';

const pairs = { error: 'Write "key: value" pairs' };
const mapping = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape, pairs);
const textOf = (most: number) =>
  z.string(TEXT_HELP).regex(/\S/, 'This is empty').max(most, `Use at most ${most} characters`);
const text = textOf(LIMITS.textLength);

function choice<const Choices extends readonly string[]>(choices: Choices) {
  const error = ({ input }: { input?: unknown }) =>
    `This is not a choice. ${suggest(typeof input === 'string' ? input : '?'.repeat(9), choices)}`;
  return z.enum(choices, { error });
}

/** A list, in which one item may stand alone. */
function oneOrMore<Item extends z.ZodType<string>>(item: Item, least = 1) {
  const list = z.array(item).min(least, 'Name one or more').max(MOST_NAMES, `Name at most ${MOST_NAMES}`);
  return z.union([item, list]).transform((items) => [items].flat() as z.output<Item>[]);
}

function table<Key extends z.ZodString, Entry extends z.ZodType>(key: Key, entry: Entry, most: number) {
  return z
    .record(key, entry, pairs)
    .refine((entries) => Object.keys(entries).length <= most, `A rule has at most ${most} of these`);
}

// YAML reads `value: 4` as a number and `when: true` as a boolean; both are expressions too.
const expression = z.union([text, z.number(), z.boolean()]).transform(String);

const duration = z
  .string(DURATION_HELP)
  .regex(DURATION, DURATION_HELP)
  .transform((written) => {
    const [, amount, unit] = DURATION.exec(written) ?? [];
    return Number(amount) * SECONDS_IN[unit as keyof typeof SECONDS_IN];
  });

const ID_HELP = 'Use up to 64 small letters, digits and "-", starting with a letter';
const id = z.string(ID_HELP).regex(/^[a-z][a-z0-9-]{0,63}$/, ID_HELP);
const WORD_HELP = 'Use letters, digits and "_", a small letter first';
const word = z.string(WORD_HELP).regex(/^[a-z]\w{0,63}$/, WORD_HELP);
const name = textOf(LIMITS.nameLength);

const knob = text.refine(
  (written) => metricSchema.safeParse(written.replace(/\{[^{}]*\}/g, 'x')).success,
  'Use letters, digits, ".", "_" and "-", or a value in braces',
);

const setting = z.record(metricSchema, z.union([z.number(), text])).refine((one) => Object.keys(one).length === 1, {
  error: 'A rule sets one knob, so write one setting, such as { workers: 8 }',
});

const GIVEN_HELP = 'Write a number, true, false or text after a whole name, as in farm.workers: 4';

const testSchema = mapping({
  name: text.optional().describe('What the test is about.'),
  given: z
    .record(z.string(), z.union([z.number(), z.boolean(), text], GIVEN_HELP), pairs)
    .describe('The variables that have data.'),
  expect: z
    .union([z.enum(['fires', 'quiet', 'no-data']), setting], {
      error: 'Write fires, quiet, no-data, or a setting such as { workers: 8 }',
    })
    .describe('A setting such as `{ workers: 8 }`, or `fires`, `quiet` or `no-data`.'),
  say: text.optional().describe('The exact sentence.'),
});
export type RuleTest = z.infer<typeof testSchema>;

const minimise = mapping({
  knob: knob.describe('The knob that the function is of. It may hold an `{expression}`.'),
  as: word.default('n').describe('The name by which `time` reads a value of the knob.'),
  time: expression.describe('An expression for the seconds that a fixed amount of work takes at that value.'),
  from: expression.optional().describe("An expression for the least value to try, if above the knob's own bound."),
  to: expression.optional().describe("An expression for the greatest value to try, if below the knob's own bound."),
});

const action = mapping({
  knob: knob.describe('The knob to set. It may hold an `{expression}`, as in `replicas.{stage.name}`.'),
  value: expression.describe('An expression for the value, which is rounded. For `affinity` it is a CPU list.'),
  gain: expression.optional().describe('An expression for the predicted gain, where 2 is twice as fast.'),
});

const words = (what: string) => oneOrMore(text).optional().describe(what);

const fix = mapping({
  for: oneOrMore(id).describe('The findings that it fixes.'),
  env: table(name, expression, MOST_NAMES)
    .optional()
    .describe('The variables to set in a rerun. Names and values may hold an `{expression}`.'),
  options: table(name, expression, MOST_NAMES)
    .optional()
    .describe('The options whose numbers to change, wherever the command has them. Both may hold an `{expression}`.'),
  program: words("The program whose words to change, or a list to look for. By default it is the finding's."),
  remove: words('The options to take from it, with a number that follows. `--bind-to *` takes any word that follows.'),
  add: words('The words to put after its name. They may hold an `{expression}`.'),
  use: text.optional().describe('The program to run in its place. It may hold an `{expression}`.'),
  flags: words('The flags to add to `scansion run`. They may hold an `{expression}`.'),
  gain: expression
    .optional()
    .describe('An expression for the gain while the finding holds. By default, all its cost is saved.'),
});

const PRIORITY_HELP = 'Write a whole number from -1000 to 1000';

export const ruleSchema = mapping({
  id: id.describe("The rule's name: small letters, digits and `-`."),
  mode: choice(RULE_MODES)
    .default('act')
    .describe('`off`; `shadow` only records; `advise` gives findings and advice; `act` lets `--auto` apply that.'),
  priority: z
    .int(PRIORITY_HELP)
    .min(-1000, PRIORITY_HELP)
    .max(1000, PRIORITY_HELP)
    .default(0)
    .describe('Where several rules ask for a change, the highest wins. Equal ones go by id.'),
  cooldown: duration.prefault('0s').describe('How long after its last action on a job the rule asks for no other.'),
  pattern: oneOrMore(choice(patternSchema.shape.kind.options))
    .optional()
    .describe('Run only on jobs of this pattern, or list of patterns.'),
  job: oneOrMore(name).optional().describe('Run only on jobs of this name, or list of names. `*` stands for any text.'),
  labels: table(name, z.string(TEXT_HELP).max(LIMITS.nameLength), LIMITS.labels)
    .optional()
    .describe('Run only on jobs that have all these labels. `*` in a value stands for any text.'),
  finding: id.optional().describe("The id of its finding, if not the rule's own."),
  explains: oneOrMore(id, 0)
    .optional()
    .describe('The findings that are its symptoms. While both hold, it is charged with their cost and ranks above.'),
  focus: text.optional().describe('An expression that names the part that the finding is about, such as `stage.name`.'),
  severity: choice(['info', 'warning', 'critical']).default('warning').describe('`info`, `warning` or `critical`.'),
  let: table(word, expression, MOST_LETS)
    .optional()
    .describe(`Up to ${MOST_LETS} named expressions. They may read each other, but not in a cycle.`),
  minimise: minimise.optional().describe('A performance function of a knob. It gives `best.value` and `best.gain`.'),
  when: expression.describe('The condition.'),
  for: duration.prefault('0s').describe('How long the condition must hold first, in `ms`, `s`, `m` or `h`.'),
  say: text.describe("The finding's sentence. `{expression}` inserts a value."),
  cost: expression
    .optional()
    .describe("An expression for the share of the job's time that the finding costs, by which findings are ranked."),
  action: action.optional().describe('The change that the rule asks for.'),
  fix: fix.optional().describe('Makes it a fix: it runs on findings and not on samples, and `say` tells what to do.'),
  tests: z
    .array(testSchema, 'Write a list, with "- " before each test')
    .max(MOST_TESTS, `A rule has at most ${MOST_TESTS} tests`)
    .nullish()
    .describe(`Up to ${MOST_TESTS} moments, and what the rule must make of each. \`for\` plays no part in them.`),
});
export type RuleFile = z.infer<typeof ruleSchema>;

/** The keys that may stand in the mapping at a path. */
export function keysAt([key]: PropertyKey[]): string[] {
  const inner = key === 'tests' ? testSchema : key === 'action' ? action : key === 'fix' ? fix : minimise;
  return Object.keys((key === undefined ? ruleSchema : inner).shape);
}
