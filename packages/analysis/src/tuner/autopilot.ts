// What the tuner does by itself. It makes only changes that it can measure, and takes back those that fail.

import type { Action } from '@scansion/protocol';
import { AUTO } from '../inputs.ts';
import { WORKERS_KNOB } from '../knob-names.ts';
import { farm } from '../patterns/farm/index.ts';
import { overflowOf } from '../patterns/farm/memory.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { limitOf, userMaxOf } from '../starter-state.ts';
import type { Change } from './arm.ts';
import { describeMemory } from './limits.ts';
import { probe, shortStep } from './probes.ts';
import { openTrial } from './trial.ts';
import { type Advised, isFailedProbe, isOwn, type Plan, type Tuner } from './tuner.ts';

/** How much better than going back a count must promise to be, to be tried in place of an undo. */
const WORTH_A_DETOUR = 1.05;
/** A change that could not be measured at all is not reversed sooner, or two rules could trade it back and forth. */
const UNJUDGED_SECONDS = 120;

/** Why the tuner may not turn this knob, if it may not. */
export function restraintOn(tuner: Tuner, name: string): string | undefined {
  if (tuner.state.held.includes(name)) {
    return `The tuner leaves ${name} alone, since a person set it. Switch the tuner off and on to hand it back.`;
  }
  const warned = tuner.holders(name).find((one) => one.knob(name)?.warning && userMaxOf(one.state, name) === undefined);
  return (
    warned &&
    `The tuner leaves ${name} alone. ${warned.knob(name)?.warning} Apply the change yourself, or run with --max ${name}=N.`
  );
}

/** The way back from a change of its own that failed. Past the peak, the best count may lie on that way, or beyond. */
function retreat(tuner: Tuner, last: Action): Plan | undefined {
  const { id, knob, from, to, rule } = last;
  const holders = tuner.holders(knob);
  if (!tuner.hasFailed(last) || holders.some((one) => one.knob(knob)?.requested !== to)) return undefined;
  const model = knob === WORKERS_KNOB ? holders[0]?.model : undefined;
  const best = model?.of(farm).bestWorkers() ?? Number(from);
  const isOnTheWayBack = (best - Number(to)) * (Number(from) - Number(to)) > 0;
  const promise = (model?.predictGain(knob, best) ?? 0) / (model?.predictGain(knob, from) ?? 1);
  if (rule === null || !isOnTheWayBack || promise < WORTH_A_DETOUR) return tuner.planUndo(id);
  const why = `${to} workers were no faster than ${from}, and the model puts the peak at ${best}.`;
  return { knob, to: best, why, rule, recommendation: null, undoes: null };
}

/** Takes back workers of its own adding that no longer fit the job's memory limit. That waits for no verdict. */
function shed(tuner: Tuner): Plan | undefined {
  const knob = WORKERS_KNOB;
  const last = tuner.state.actions.findLast((action) => action.knob === knob);
  if (last?.who !== AUTO || tuner.state.held.includes(knob)) return undefined;
  for (const holder of tuner.holders(knob)) {
    const { grant, extraWorkers } = holder.state;
    const from = Number(last.to);
    const overflow = holder.knob(knob)?.requested === from && overflowOf(holder.history.window, from, grant);
    const to = overflow ? Math.max(overflow.fits, extraWorkers.turned[knob]?.own ?? from) : from;
    if (!overflow || to >= from) continue;
    const why = `The job's ${from} workers may not fit in ${describeMemory(overflow)}.`;
    return { knob, to, why, rule: null, recommendation: null, undoes: last.id };
  }
  return undefined;
}

function mayTry(tuner: Tuner, change: Change, atSeconds: number): boolean {
  const { knob, from, to } = change;
  const holders = tuner.holders(knob);
  const fits = (starter: StarterAnalysis) => {
    const own = starter.knob(knob);
    const isInBounds = typeof to === 'string' || (to >= (own?.min ?? 0) && to <= limitOf(starter.state, knob));
    return own?.requested === from && isInBounds;
  };
  if (restraintOn(tuner, knob) || !holders.every(fits)) return false;
  const last = tuner.state.actions.findLast((action) => action.knob === knob);
  const isUnjudged = last?.verdict === 'inconclusive' && isOwn(last) && atSeconds < last.atSeconds + UNJUDGED_SECONDS;
  const wasMeasured = holders.every(({ state }) => (state.lastMeasured?.fromSeconds ?? 0) > (last?.atSeconds ?? 0));
  if (isUnjudged && !wasMeasured && last.to > last.from !== to > from) return false;
  return openTrial(change, holders).outcome.verdict === 'pending';
}

/** `advised` is what the rules recommend, the first rule's first. */
export function nextMove(tuner: Tuner, advised: readonly Advised[], atSeconds: number): Plan | undefined {
  const { auto, actions } = tuner.state;
  const last = actions.at(-1);
  if (!auto) return undefined;
  const fewer = shed(tuner);
  if (fewer || last?.verdict === 'pending') return fewer;
  const back = last && tuner.undoable && retreat(tuner, last);
  if (back) return back;

  const chosen = advised.find((one) => mayTry(tuner, one, atSeconds));
  const [holder] = tuner.holders(WORKERS_KNOB);
  const mayProbe =
    (!chosen ||
      (chosen.knob === WORKERS_KNOB && chosen.to > chosen.from && holder?.model.of(farm).measured.length === 0)) &&
    !actions.some(isFailedProbe) &&
    !tuner.isSettling(atSeconds);
  const change = holder?.mayExplore && mayProbe && probe(holder);
  if (change && mayTry(tuner, change, atSeconds)) {
    return { knob: change.knob, to: change.to, why: change.why, rule: null, recommendation: null, undoes: null };
  }
  if (!chosen) return undefined;
  const { knob, to, summary, rule, id, statedGain } = chosen;
  // A rule with a model of its own is taken at its word.
  const short = holder && statedGain === undefined ? shortStep(holder, chosen) : undefined;
  return { knob, to: short ?? to, why: summary, rule, recommendation: short ? null : id, undoes: null, statedGain };
}
