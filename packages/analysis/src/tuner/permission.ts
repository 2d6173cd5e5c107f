// The rules say when, and within what bounds, the tuner may try a count. Each that follows the model is asked what it
// would do if that count were the best, and gained as much as it may.
import type { Action } from '@scansion/protocol';
import { WORKERS_KNOB } from '../knob-names.ts';
import { JobModel } from '../patterns/job-model.ts';
import { windowOf } from '../reading.ts';
import { evaluateRule, type Rule } from '../rules/rule.ts';
import { valuesOnDemand, withValues } from '../rules/values.ts';
import type { Variables } from '../rules/variables.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';

/** A change reaches its knob a moment after the sample that led to it. */
const LAG_SECONDS = 0.5;

export const followsModel = ({ reads }: Rule): boolean => reads.includes('model.bestWorkers');

/** Its variables at each sample for which it must have held. Undefined if it must still wait. */
function momentsOf(
  rule: Rule,
  { state, history }: StarterAnalysis,
  actions: readonly Action[],
): Variables[] | undefined {
  const acted = actions.findLast((action) => action.rule === rule.id)?.atSeconds ?? -Infinity;
  const { atSeconds, turnedSeconds } = state;
  if (atSeconds < Math.max(acted + rule.cooldownSeconds, turnedSeconds + rule.forSeconds - LAG_SECONDS))
    return undefined;
  const { steady } = history;
  const sinceSeconds = (steady.at(-1)?.toSeconds ?? 0) - rule.forSeconds - LAG_SECONDS;
  return steady.flatMap(({ toSeconds }, at) =>
    toSeconds < sinceSeconds ? [] : [valuesOnDemand(new JobModel(state, windowOf(steady.slice(0, at + 1))))],
  );
}

/** Answers with a function that gives the first rule to allow a count, and the count as that rule has it. */
export function askRules(starter: StarterAnalysis, actions: readonly Action[]) {
  const asked = starter.actingRules
    .filter(followsModel)
    .map((rule) => ({ rule, moments: momentsOf(rule, starter, actions) ?? [] }));
  return (count: number, gain: number, measuredCounts: number): { rule: Rule; to: number } | undefined => {
    const supposed = { 'model.bestWorkers': count, 'model.gainAtBest': gain, 'model.measuredCounts': measuredCounts };
    for (const { rule, moments } of asked) {
      const results = moments.map((variables) => evaluateRule(rule, withValues(variables, supposed)));
      const last = results.every((result) => typeof result !== 'string') ? results.at(-1) : undefined;
      const { knob, value } = last?.proposal ?? {};
      if (knob === WORKERS_KNOB && typeof value === 'number') return { rule, to: value };
    }
    return undefined;
  };
}
