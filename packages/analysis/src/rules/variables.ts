// Users' rules depend on these names: add to them, and never rename one.

import { CORE_CLASSES, type CoreClass, METRICS, type Unit } from '@scansion/protocol';
import { accountOver } from '../account/account.ts';
import { PATTERN_MODELS } from '../patterns/index.ts';
import * as pattern from '../patterns/pattern.ts';
import { mean, type PatternModel, type Value, type VariableInfo } from '../patterns/pattern.ts';

export type { Value };
export type ValueType = VariableInfo['type'];

const number = (unit: Unit, meaning: string): VariableInfo => ({ type: 'number', unit, meaning });

function shareOfClass(name: CoreClass) {
  const meaning = METRICS[`account.${name}`].meaning.replace('Cores', "Share of the job's cores");
  return pattern.number('share', meaning, ({ window }) => {
    const { coreSeconds, shares } = accountOver(window);
    return coreSeconds > 0 ? shares[name] : undefined;
  });
}

/** Those that no pattern owns. */
const ANY_JOB: PatternModel = {
  fit: () => ({}),
  variables: {
    'job.ageSeconds': pattern.number(
      'seconds',
      'Time since the job started.',
      ({ window }) => window.at(-1)?.toSeconds,
    ),
    ...Object.fromEntries(CORE_CLASSES.map((name) => [`account.${name}Share`, shareOfClass(name)])),
    'cpu.cores': pattern.number('cores', 'Cores that the job keeps busy.', mean('cpu.cores')),
    'cpu.usableCores': pattern.number('cores', 'Cores that the job is allowed to use.', mean('cpu.usableCores')),
    'cpu.waitingThreads': pattern.number(
      'threads',
      'Threads that could run but have no core.',
      mean('cpu.waitingThreads'),
    ),
    'memory.bytes': pattern.number('bytes', 'Memory that the job uses.', mean('memory.bytes')),
    'host.idleCores': pattern.number('cores', 'Idle cores that the job is allowed to use.', mean('host.idleCores')),
    'host.idleCoresElsewhere': pattern.number(
      'cores',
      'Idle cores that the waiting threads are pinned away from.',
      mean('host.idleCoresElsewhere'),
    ),
    'host.memoryAvailableBytes': pattern.number(
      'bytes',
      'Memory that the host can give without swapping.',
      mean('host.memoryAvailableBytes'),
    ),
  },
};

export const VARIABLES = Object.fromEntries(
  [ANY_JOB, ...PATTERN_MODELS].flatMap((model) =>
    Object.entries(model.variables).map(([name, variable]) => [name, { ...variable, model }]),
  ),
);

/** In these groups any name may follow the dot, since programs name their own knobs, counters and regions. */
export const OPEN_GROUPS = {
  knob: number('count', "The knob's present value."),
  knobMin: number('count', 'The least that the knob may be set to.'),
  knobMax: number('count', 'The most that the knob may be set to.'),
  metric: number('count', "A metric of the whole job or its farm. A program's counter is its amount each second."),
  region: number('threads', 'Mean number of threads inside the timed region.'),
  regionCalls: number('count', 'Calls of the timed region each second.'),
};

/** The members of `metric` whose unit and meaning are known. */
export const METRIC_VARIABLES = Object.fromEntries(
  Object.entries(METRICS).map(([name, { unit, meaning }]) => [`metric.${name}`, number(unit, meaning)]),
);

/** What a rule's `minimise` finds. */
export const BEST_VARIABLES = {
  'best.value': number('count', "The knob's value at which the `time` of `minimise` is least."),
  'best.time': number('seconds', 'That least time.'),
  'best.gain': number('gain', "The time at the knob's present value, over the least."),
};

/** By full name. What is not known is absent or undefined. */
export type Variables = Record<string, Value | undefined>;
