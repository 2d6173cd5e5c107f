// The search of a whole job, as the API gives it.
import { type Finding, type Search, type SearchNode, stillHolds, TIME_USES, type TimeSpent } from '@scansion/protocol';
import { hypothesisOf } from '../hypotheses/index.ts';
import { sum } from '../sum.ts';
import { COST_BUDGET } from './budget.ts';
import { joinSearches } from './joint.ts';
import { showNode } from './nodes.ts';
import { blankSearch, describeMeasuring, type SearchState } from './search.ts';

const MOST_RULES_SHOWN = 8;

function ruleNodeOf(finding: Finding, hasEnded: boolean): SearchNode {
  const { id, focus, evidence, summary, spans } = finding;
  return {
    key: `rule:${id}:${focus}`,
    parent: null,
    hypothesis: id,
    focus,
    state: 'true',
    current: hasEnded || stillHolds(finding),
    share: null,
    threshold: null,
    evidence,
    note: summary,
    sinceSeconds: spans.at(-1)?.fromSeconds ?? 0,
  };
}

export function viewSearch(
  parts: { host: string; search: SearchState }[],
  findings: readonly Finding[],
  hasEnded: boolean,
): Search {
  const states = parts.map(({ search }) => search);
  const ofRules = findings.filter(({ id, rule }) => rule !== undefined || !hypothesisOf(id)).slice(0, MOST_RULES_SHOWN);
  const searches = parts.map(({ host, search }) => ({ host, nodes: search.nodes }));
  const nodes = (searches.length > 1 ? joinSearches(searches) : (searches[0]?.nodes ?? [])).map(showNode);
  const unfinished = (node: SearchNode): SearchNode =>
    node.state === 'testing' || node.state === 'deferred'
      ? { ...node, state: 'unknown', note: 'The job ended before this could be tested.' }
      : node;
  return {
    nodes: [...(hasEnded ? nodes.map(unfinished) : nodes), ...ofRules.map((one) => ruleNodeOf(one, hasEnded))],
    cost: Math.max(0, ...states.map(({ cost }) => cost)),
    budget: COST_BUDGET,
    measuring: hasEnded ? [] : states.flatMap(describeMeasuring),
  };
}

export function totalTimeSpent(states: SearchState[]): TimeSpent {
  const { timeSpent: total } = blankSearch();
  for (const use of TIME_USES) total[use] = sum(states, ({ timeSpent }) => timeSpent[use]);
  const unmeasured = TIME_USES.filter((use) => states.some(({ timeSpent }) => timeSpent.unmeasured?.includes(use)));
  return unmeasured.length > 0 ? { ...total, unmeasured } : total;
}
