// Several starters as one job. Each tests its own part, since a fault on one host of many would drown in their mean.
import { type Finding, formatCount, programOf, syncFocus, USEFUL_FINDING } from '@scansion/protocol';
import type { Claim } from './findings.ts';
import type { HostWindow } from './patterns/pattern.ts';
import type { StarterAnalysis } from './starter-analysis.ts';
import { sum } from './sum.ts';
import { totalOf } from './time-spent.ts';

/** Ranks that ended longer ago than this are of an earlier step. */
const CURRENT_SECONDS = 1;
const IDLE_SHARE = 0.1;
/** Costs this close count as equal, so that a sentence does not wander among tasks that are alike. */
const COST_STEP = 0.2;

function hasRanks({ history }: StarterAnalysis): boolean {
  for (const _ in history.latest?.usefulShares) return true;
  return false;
}

/** The ranks are compared once for the whole job, by the last starter that has any. The others get null. */
export function peersOf(
  starter: StarterAnalysis,
  starters: readonly StarterAnalysis[],
  atSeconds: number,
): HostWindow[] | null {
  if (starters.findLast(hasRanks) !== starter) return null;
  return starters
    .filter(
      (other) => other !== starter && (!other.state.hasEnded || other.state.atSeconds >= atSeconds - CURRENT_SECONDS),
    )
    .map(({ state, history }) => ({ host: state.host, window: history.window }));
}

/** Without a starter whose command only waits for the step that it launched. */
export function workingOf(starters: readonly StarterAnalysis[]): StarterAnalysis[] {
  const launchers = new Set(starters.map(({ state }) => state.guestOf));
  return starters.filter(({ state: { id, search } }) => {
    const { running, sync } = search.timeSpent;
    const isBusyNow = search.claims.some((claim) => claim.id === USEFUL_FINDING);
    return !launchers.has(id) || isBusyNow || running + sync > IDLE_SHARE * totalOf(search.timeSpent);
  });
}

/** What it is about, wherever that runs. */
function subjectOf({ id, focus }: Claim): string {
  return focus.startsWith(syncFocus('')) ? id : id + programOf(focus).replace(/^\/Machine\/[^/]*/, '');
}

/** What several starters find alike is said once, of the one where it costs most. A finding stays on its host. */
export function jointClaims(starters: readonly StarterAnalysis[], findings: readonly Finding[]): Claim[] {
  const working = workingOf(starters);
  const bySubject = new Map<string, { claim: Claim; starter: StarterAnalysis }[]>();
  for (const starter of working) {
    for (const claim of starter.state.search.claims) {
      const subject = subjectOf(claim);
      if (!bySubject.get(subject)?.push({ claim, starter })) bySubject.set(subject, [{ claim, starter }]);
    }
  }
  const stepOf = ({ claim }: { claim: Claim }) => Math.round(claim.cost / COST_STEP);
  const known = new Set(findings.map(({ id, focus }) => id + programOf(focus)));
  const ofSearch = [...bySubject.values()].map((alike): Claim => {
    const found = alike.filter(({ claim }) => known.has(claim.id + programOf(claim.focus)));
    const { claim, starter } = (found.length > 0 ? found : alike).reduce((worst, each) =>
      stepOf(each) > stepOf(worst) ? each : worst,
    );
    const { task, host } = starter.state;
    const where = task === undefined ? `On ${host}` : `In task ${task} on ${host}`;
    const others = formatCount(alike.length - 1, task === undefined ? 'other host' : 'other task');
    const also = alike.length > 1 ? ` The same holds ${task === undefined ? 'on' : 'in'} ${others}.` : '';
    const placed = (text: string) =>
      working.length > 1 ? `${where}, ${text.replace(/^The job/, 'the job')}${also}` : text;
    return {
      ...claim,
      summary: placed(claim.summary),
      latestSummary: placed(claim.latestSummary ?? claim.summary),
      redactedSummary: claim.redactedSummary && placed(claim.redactedSummary),
      redactedLatestSummary: claim.redactedLatestSummary && placed(claim.redactedLatestSummary),
      cost: sum(alike, (each) => each.claim.cost) / working.length,
    };
  });
  return [...starters.flatMap((starter) => starter.ruleClaims), ...ofSearch];
}
