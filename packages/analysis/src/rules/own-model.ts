// A rule's `minimise`: its own performance function of a knob, and the knob's best value by it.
import type { Expression } from './cel.ts';
import { minimumOf } from './minimum.ts';
import { renderName, type Template } from './template.ts';
import type { Value, Variables } from './variables.ts';

export interface OwnModel {
  knob: Template;
  from: Expression | undefined;
  to: Expression | undefined;
  /** The function. `argument.value` is what its `as` name reads. */
  time: Expression;
  argument: { value: number };
}

export interface Solution {
  knob: string;
  from: number;
  to: number;
  now: number;
  value: number;
  time: number;
  gain: number | undefined;
  timeAt(value: number): number | undefined;
}

const numberOf = (value: Value | undefined) => (typeof value === 'number' ? value : Number.NaN);

/** The variables that a model of this knob reads without naming them. */
export const knobVariables = (knob: string) => [`knob.${knob}`, `knobMin.${knob}`, `knobMax.${knob}`] as const;

/** The tighter of the knob's own bound and the rule's. Where the rule states one, the knob's may be unknown. */
function boundOf(name: string, stated: Expression | undefined, variables: Variables, tighter: typeof Math.min) {
  if (!stated) return numberOf(variables[name]);
  const bound = numberOf(stated.evaluate(variables));
  return name in variables ? tighter(bound, numberOf(variables[name] ?? bound)) : bound;
}

/** The time now over the time at a value, if both are times. */
export function gainAt({ now, timeAt }: Pick<Solution, 'now' | 'timeAt'>, value: number): number | undefined {
  const after = numberOf(timeAt(value));
  const gain = numberOf(timeAt(now)) / after;
  return after > 0 && gain > 0 && Number.isFinite(gain) ? gain : undefined;
}

export function solve(model: OwnModel, variables: Variables): Solution | undefined {
  const knob = renderName(model.knob, variables);
  if (knob === undefined) return undefined;
  const [nowName, minName, maxName] = knobVariables(knob);
  const now = numberOf(variables[nowName]);
  const from = Math.ceil(Math.max(boundOf(minName, model.from, variables, Math.max), Number.MIN_SAFE_INTEGER));
  const to = Math.floor(Math.min(boundOf(maxName, model.to, variables, Math.min), Number.MAX_SAFE_INTEGER));
  if (Number.isNaN(now) || !(from <= to)) return undefined;
  const timeAt = (value: number) => {
    model.argument.value = value;
    return model.time.evaluate(variables) as number | undefined;
  };
  const least = minimumOf(timeAt, from, to);
  // A model that gets the work done in no time is outside the range in which it holds.
  if (!least || least.cost <= 0) return undefined;
  const timeNow = numberOf(timeAt(now));
  const staysPut = now >= from && now <= to && timeNow > 0 && timeNow <= least.cost;
  const value = staysPut ? now : least.value + 0;
  const time = staysPut ? timeNow : least.cost;
  return { knob, from, to, now, value, time, gain: gainAt({ now, timeAt }, value), timeAt };
}
