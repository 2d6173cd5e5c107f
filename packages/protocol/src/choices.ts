// The closed lists that the schemas check against. They are apart so that code which loads no schema has them too.

export const JOB_STATES = ['queued', 'running', 'succeeded', 'failed', 'cancelled', 'lost'] as const;
export type JobState = (typeof JOB_STATES)[number];

/** `shadow` only records when it would fire. `advise` gives findings and advice. `act` lets `--auto` apply that. */
export const RULE_MODES = ['off', 'shadow', 'advise', 'act'] as const;
export type RuleMode = (typeof RULE_MODES)[number];

/** Why a farm in an unchanged program has no `workers` knob. */
export const KNOB_OBSTACLES = [
  'no-jobserver',
  'own-limit',
  'other-jobserver',
  'slots-not-passed',
  'no-jobserver-client',
  'one-task',
  'may-rely-on-order',
  'no-limit',
  'not-gnu',
  'unsafe-to-signal',
] as const;
export type KnobObstacle = (typeof KNOB_OBSTACLES)[number];

export const MICRO_BENCHMARKS = ['float', 'integer', 'memory', 'disk', 'link'] as const;

export const TIME_USES = ['running', 'waiting', 'io', 'sync', 'idle'] as const;
export type TimeUse = (typeof TIME_USES)[number];

export const VERDICTS = ['pending', 'helped', 'hurt', 'no-change', 'inconclusive'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** `busy` is with its owner's work. `offline` means that the agent said goodbye. */
export const HOST_STATES = ['idle', 'busy', 'contact-lost', 'offline'] as const;
export type HostState = (typeof HOST_STATES)[number];

/** In the order that a host meets them. `held` is room that is kept for an earlier, larger job. */
export const FILTERS = ['contact', 'draining', 'size', 'requirement', 'directory', 'idleness', 'room', 'held'] as const;
export type Filter = (typeof FILTERS)[number];
