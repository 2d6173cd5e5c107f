// What a fix reads of a finding and its run. Users' rules depend on these names: add to them, and never rename one.

import { baseOf, type Finding, focusLabel, type Job, programOf, stillHolds, type Unit } from '@scansion/protocol';
import type { VariableInfo } from '../rules/catalogue.ts';
import type { Variables } from '../rules/variables.ts';
import { sum } from '../sum.ts';
import { countsIn, invocationsIn, settingsIn } from './command.ts';

type Read<Value> = (finding: Finding, job: Job) => Value | undefined;
type Variable = VariableInfo & { read: Read<Variables[string]> };

const string = (meaning: string, read: Read<string>): Variable => ({ type: 'string', meaning, read });
const number = (unit: Unit, meaning: string, read: Read<number>): Variable => ({ type: 'number', unit, meaning, read });
const boolean = (meaning: string, read: Read<boolean>): Variable => ({ type: 'boolean', meaning, read });

/** Code with no symbols goes by its file. */
const NO_FUNCTION = /\.so[.\d]*$|^generated code$/;
const THREAD_LIMIT = /_(NUM_THREADS|THREAD_LIMIT)$|^GOMAXPROCS$/;

const LOADER_OPTION = /^--([\w.-]*(num|n|loader|data)[-_.]?)?workers$/;

const loaderOptionOf = ({ command }: Job) => countsIn(command).findLast(({ option }) => LOADER_OPTION.test(option));
const measured =
  (metric: string): Read<number> =>
  (finding, job) =>
    [...finding.evidence, ...job.accountEvidence].find(({ name }) => name === metric)?.value;
const knobOf = ({ proposal }: Finding, { knobs }: Job) => knobs.find(({ name }) => name === proposal?.knob);

export function culpritOf({ focus }: Finding, { pattern, patternProgram, programs }: Job): string | undefined {
  const isNamed = /^\/Machine\/[^/]*\/./.test(focus) || (focus.startsWith('/Pattern/') && pattern === 'pipeline');
  if (isNamed) return focusLabel(programOf(focus));
  return (pattern === 'farm' && patternProgram) || programs[0]?.program;
}

export function heldShareOf({ spans }: Finding, { totals: { wallSeconds } }: Job): number {
  return (
    Math.min(1, sum(spans, ({ fromSeconds, toSeconds }) => (toSeconds ?? wallSeconds) - fromSeconds) / wallSeconds) || 0
  );
}

export const FIX_VARIABLES: Record<string, Variable> = {
  'finding.id': string("The finding's id.", ({ id }) => id),
  'finding.kind': string(
    "Which case of it this is, as in its `kind`. It is empty for a rule's finding.",
    ({ kind = '' }) => kind,
  ),
  'finding.program': string('The program that it is about.', culpritOf),
  'finding.runtime': string('That program without its version, such as python or node.', (finding, job) =>
    culpritOf(finding, job)?.replace(/(js)?[-\d.]*$/, ''),
  ),
  'finding.task': string('The program that this one runs, as far as the command shows.', (finding, job) => {
    const inner = invocationsIn(job.command).find(({ name }) => name === culpritOf(finding, job))?.inner;
    return inner && baseOf(inner);
  }),
  'finding.replaces': boolean(
    'Whether that program is told where to put each input, as by `xargs -I`.',
    (finding, job) =>
      invocationsIn(job.command).some(
        ({ name, words }) =>
          name === culpritOf(finding, job) && words.some(({ text }) => /^-(\w*[IiLl]|-rep|-max-l)/.test(text)),
      ),
  ),
  'finding.place': string('The function, line, file, thread or task that has most of it.', ({ place }) =>
    NO_FUNCTION.test(place ?? '') ? undefined : place,
  ),
  'finding.cost': number('share', 'The share of the time that it costs while it holds.', ({ cost }) => cost),
  'finding.knob': string('The knob that its rule asks to set.', ({ proposal }) => proposal?.knob),
  'finding.value': number(
    'count',
    'The value that its rule asks for or, if it has passed, the one that the knob was then tuned to.',
    (finding, { actions }) => {
      const tuned = stillHolds(finding) ? undefined : actions.findLast(({ knob }) => knob === finding.proposal?.knob);
      const isLater = tuned?.verdict !== 'hurt' && (tuned?.atSeconds ?? 0) >= (finding.spans.at(-1)?.fromSeconds ?? 0);
      const value = (isLater && tuned?.to) || finding.proposal?.value;
      return typeof value === 'number' ? value : undefined;
    },
  ),
  'finding.startValue': number('count', 'The value that the knob had before any change.', (finding, job) => {
    const value = job.actions.find(({ knob }) => knob === finding.proposal?.knob)?.from ?? knobOf(finding, job)?.value;
    return typeof value === 'number' ? value : undefined;
  }),
  'finding.hasKnob': boolean(
    'Whether the job has had that knob.',
    (finding, job) => knobOf(finding, job) !== undefined,
  ),
  'finding.isLive': boolean(
    'Whether that knob can be set now.',
    (finding, job) => job.state === 'running' && knobOf(finding, job)?.available === true,
  ),
  'job.isFarm': boolean('Whether it hands tasks to workers.', (_, { pattern }) => pattern === 'farm'),
  'job.ranks': number('count', 'Its MPI ranks, or 0.', (_, { ranks }) => ranks.length),
  'job.threadLimit': string('A variable that its command sets to bound its threads.', (_, { command }) =>
    settingsIn(command).find((name) => THREAD_LIMIT.test(name)),
  ),
  'job.loaderOption': string(
    'An option of its command that counts workers, such as --num-workers.',
    (_, job) => loaderOptionOf(job)?.option,
  ),
  'job.loaderWorkers': number('count', "That option's value.", (_, job) => loaderOptionOf(job)?.count),
  'cpu.cores': number('cores', 'Cores that the job keeps busy.', measured('cpu.cores')),
  'cpu.usableCores': number('cores', 'Cores that the job is allowed to use.', (finding, job) => {
    const cores = measured('cpu.usableCores')(finding, job);
    return cores && Math.max(1, Math.round(cores));
  }),
};

/** A metric is its mean over the finding's span, if that is among its evidence, or else over the run. */
export function fixVariablesOf(finding: Finding, job: Job): Variables {
  const metrics = [...job.accountEvidence, ...finding.evidence].map(({ name, value }) => [`metric.${name}`, value]);
  const own = Object.entries(FIX_VARIABLES).map(([name, { read }]) => [name, read(finding, job)]);
  return Object.fromEntries([...metrics, ...own].filter(([, value]) => value !== undefined));
}
