// The search's graph as it is saved, and as it is shown.
import { METRICS, type Metric, type MetricValues, type SearchNode } from '@scansion/protocol';

const MOST_NODES = 80;

export type Node = Omit<SearchNode, 'evidence'> & { values: MetricValues };

/** The nodes just tested, then the newest of those that were true before and are no longer tested. */
export function mergeNodes(tested: readonly Node[], before: readonly Node[]): Node[] {
  if (!before.some(({ state }) => state === 'true')) return [...tested];
  const keys = new Set(tested.map(({ key }) => key));
  const gone = before.filter(({ key, state }) => state === 'true' && !keys.has(key));
  const room = Math.max(0, MOST_NODES - tested.length);
  const newest = new Set(gone.toSorted((a, b) => b.sinceSeconds - a.sinceSeconds).slice(0, room));
  const kept = [...tested];
  for (const node of gone) {
    if (!newest.has(node) || (node.parent !== null && !keys.has(node.parent))) continue;
    keys.add(node.key);
    kept.push({ ...node, current: false });
  }
  return kept;
}

export function describeValues(values: MetricValues): SearchNode['evidence'] {
  return (Object.entries(values) as [Metric, number][]).map(([name, value]) => {
    const { meaning, unit } = METRICS[name];
    return { name, meaning, value, unit };
  });
}

export function showNode({ values, ...node }: Node): SearchNode {
  return Object.assign(node, { evidence: describeValues(values) });
}
