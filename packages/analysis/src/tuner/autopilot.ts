// What the tuner does by itself. It makes only changes that it can measure, and takes back those that fail.

import { AUTO } from '../inputs.ts';
import { THREADS_KNOB, WORKERS_KNOB } from '../knob-names.ts';
import { overflowOf } from '../patterns/farm/memory.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { limitOf, userMaxOf } from '../starter-state.ts';
import type { Change } from './arm.ts';
import { describeMemory } from './limits.ts';
import { nextCount } from './next-count.ts';
import { nextThreads } from './next-threads.ts';
import { followsModel } from './permission.ts';
import { openTrial } from './trial.ts';
import { type Advised, isOwn, type Plan, type Tuner } from './tuner.ts';

/** A change that could not be measured at all is not reversed sooner, or two rules could trade it back and forth. */
const UNJUDGED_SECONDS = 120;
/** A change that was only just sent does not show in the knob yet. */
const SHOWN_SECONDS = 1;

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

function isAllowed(tuner: Tuner, { knob, from, to }: Change): boolean {
  const holders = tuner.holders(knob);
  const fits = (starter: StarterAnalysis) => {
    const own = starter.knob(knob);
    const isInBounds = typeof to === 'string' || (to >= (own?.min ?? 0) && to <= limitOf(starter.state, knob));
    return own?.requested === from && isInBounds;
  };
  return !restraintOn(tuner, knob) && holders.every(fits);
}

function mayTry(tuner: Tuner, change: Change, atSeconds: number): boolean {
  const { knob, from, to } = change;
  const holders = tuner.holders(knob);
  if (!isAllowed(tuner, change)) return false;
  const last = tuner.state.actions.findLast((action) => action.knob === knob);
  const isUnjudged = last?.verdict === 'inconclusive' && isOwn(last) && atSeconds < last.atSeconds + UNJUDGED_SECONDS;
  const wasMeasured = holders.every(({ state }) => (state.lastMeasured?.fromSeconds ?? 0) > (last?.atSeconds ?? 0));
  if (isUnjudged && !wasMeasured && last.to > last.from !== to > from) return false;
  return openTrial(change, holders).outcome.verdict === 'pending';
}

/** The search's next step, in workers or else in threads. It need not wait for the verdict on its last. */
function searchStep(tuner: Tuner, holder: StarterAnalysis): Plan | undefined {
  const { actions } = tuner.state;
  const last = actions.at(-1);
  if (last && holder.state.atSeconds <= last.atSeconds + SHOWN_SECONDS) return undefined;
  const count = nextCount(holder, actions);
  const step = count ?? (last?.verdict === 'pending' ? undefined : nextThreads(holder));
  const knob = count ? WORKERS_KNOB : THREADS_KNOB;
  if (!step || !isAllowed(tuner, { knob, from: holder.knob(knob)?.value ?? 0, to: step.to })) return undefined;
  const isUndo = last && isOwn(last) && last.knob === knob && last.from === step.to;
  return { knob, rule: null, ...step, recommendation: null, undoes: isUndo ? last.id : null };
}

/** `advised` is what the rules recommend, the first rule's first. */
export function nextMove(tuner: Tuner, advised: readonly Advised[], atSeconds: number): Plan | undefined {
  const { auto, actions } = tuner.state;
  const last = actions.at(-1);
  if (!auto) return undefined;
  const fewer = shed(tuner);
  if (fewer || (last?.verdict === 'pending' && !tuner.isSearchStep(last))) return fewer;
  const isStillSet = last && tuner.holders(last.knob).every((one) => one.knob(last.knob)?.requested === last.to);
  if (isStillSet && tuner.undoable && tuner.hasFailed(last)) return tuner.planUndo(last.id);

  const [holder] = tuner.holders(WORKERS_KNOB);
  const searching = (holder?.actingRules ?? []).filter(followsModel).map(({ id }) => id);
  // A count that another rule has set is that rule's to keep.
  const setter = actions.findLast(({ knob }) => knob === WORKERS_KNOB);
  const isSearched =
    holder?.state.experience &&
    searching.length > 0 &&
    !(setter?.rule && !searching.includes(setter.rule)) &&
    !restraintOn(tuner, WORKERS_KNOB);
  const chosen = advised.find((one) => !(isSearched && searching.includes(one.rule)) && mayTry(tuner, one, atSeconds));
  const step =
    isSearched && (!chosen || searching.includes(advised[0]?.rule ?? '')) ? searchStep(tuner, holder) : undefined;
  if (step || !chosen) return step;
  const { knob, to, summary, rule, id, statedGain } = chosen;
  return { knob, to, why: summary, rule, recommendation: id, undoes: null, statedGain };
}
