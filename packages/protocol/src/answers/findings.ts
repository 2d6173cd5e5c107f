// What holds a job back, and the search that found it. Times ending in `Seconds` count from the job's start.
import * as z from 'zod';
import { TIME_USES } from '../choices.ts';
import { UNITS } from '../units.ts';
import { flag, knobValue, maybe, named, number, text, texts } from './fields.ts';

export const severity = z.enum(['info', 'warning', 'critical']);
export type Severity = z.infer<typeof severity>;

export const evidence = named('Evidence', z.object({ name: text, meaning: text, value: number, unit: z.enum(UNITS) }));
export type Evidence = z.infer<typeof evidence>;

export const redacted = text.optional().describe('What a link that hides commands gets, where that differs.');

const span = z.object({
  fromSeconds: number,
  toSeconds: maybe.describe('Null while it holds.'),
  summary: text.optional(),
  redactedSummary: redacted,
  evidence: z.array(evidence).optional(),
});

const fix = named(
  'Fix',
  z.object({
    kind: z
      .enum(['knob', 'rerun', 'code'])
      .describe('It can be applied now; by `scansion rerun --fix`; or only by a person.'),
    rule: text,
    summary: text,
    predictedGain: maybe.describe('For the whole run.'),
    env: z.record(text, text).optional().describe('The variables to set.'),
    command: texts.optional().describe('The command, if it changes.'),
    flags: texts.optional().describe('To add to `scansion run`.'),
    needs: text.optional().describe('A program that must be installed.'),
  }),
);
export type Fix = z.infer<typeof fix>;

export const finding = named(
  'Finding',
  z.object({
    id: text,
    focus: text.describe('The path of the part of the job that it is about.'),
    severity,
    kind: text.optional().describe('Which case of it this is. Only the search gives one.'),
    place: text.optional().describe('The function, line, lock, file, thread or task that has most of it.'),
    summary: text.describe('Of a whole span: the one that holds, or else the longest.'),
    latestSummary: text.optional().describe('Of the last few seconds, while it holds.'),
    redactedSummary: redacted,
    redactedLatestSummary: redacted,
    cost: number.describe("The share of the job's time that it costs while it holds."),
    lostSeconds: number.describe('The time that it has cost so far.'),
    spans: z.array(span).describe("When it held. The one span with no summary and evidence has the finding's."),
    evidence: z.array(evidence),
    explains: texts.optional().describe('The ids of the findings that were seen to be its symptoms.'),
    rule: text.optional().describe('The id of the rule that gave it. Those of the search have none.'),
    proposal: z.object({ knob: text, value: knobValue }).nullable().describe('The setting that its rule asks for.'),
    fix: fix.nullable().optional().describe("By today's rules. Every finding of a job has the field."),
  }),
);
export type Finding = z.infer<typeof finding>;

/** One hypothesis on one focus. */
const searchNode = z.object({
  key: text,
  parent: text.nullable().describe('The key of the node that this one refines. Null at the top.'),
  hypothesis: text.describe('A hypothesis of the search, or the id of a rule that has held.'),
  focus: text,
  state: z
    .enum(['true', 'false', 'testing', 'deferred', 'unknown'])
    .describe(
      'A deferred one waits for room in the cost budget. An unknown one cannot be measured: its note says why.',
    ),
  current: flag.describe('False if it was true earlier and is no longer tested. Its figures are from that time.'),
  share: maybe.describe('The share of the time that was measured.'),
  threshold: maybe.describe('The share above which the hypothesis is true.'),
  evidence: z.array(evidence),
  note: text.nullable(),
  sinceSeconds: number.describe('When it took this state.'),
});
export type SearchNode = z.infer<typeof searchNode>;
export type NodeState = SearchNode['state'];

export const search = z.object({
  nodes: z.array(searchNode).describe('Parents come before their children.'),
  cost: number.describe("What the finer metrics have lately cost, as a share of the job's CPU time."),
  budget: number.describe('The share that they may cost.'),
  measuring: texts.describe('What is switched on now, in words.'),
});
export type Search = z.infer<typeof search>;

export const timeSpent = z
  .object({
    running: number,
    waiting: number.describe('For a core.'),
    io: number,
    sync: number,
    idle: number.describe('Time in which the job had nothing under way.'),
    unmeasured: z
      .array(z.enum(TIME_USES))
      .optional()
      .describe('The uses that the kernel does not tell of. Their time is in idle.'),
  })
  .describe('In thread-seconds.');
export type TimeSpent = z.infer<typeof timeSpent>;
