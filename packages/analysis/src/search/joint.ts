// The searches of several starters as one tree: the job, then its hosts, then what each found there.
import { hostFocus, type MetricValues, type NodeState } from '@scansion/protocol';
import { sum } from '../sum.ts';
import type { Node } from './nodes.ts';

const ALL_HOSTS = '/Machine';
const MOST_PARTS_SHOWN = 8;
/** One part where a hypothesis holds makes it true of the whole. */
const STATES: NodeState[] = ['true', 'testing', 'deferred', 'unknown', 'false'];

export interface HostSearch {
  host: string;
  nodes: readonly Node[];
}

/** A starter's node, and the share of that starter's time that it stands for. */
interface Source {
  node: Node;
  amount: number;
}

interface Joint {
  key: string;
  parent: Joint | undefined;
  focus: string;
  sources: Source[];
  children: Joint[];
}

/** Those that are still tested, unless none is. */
function currentOf({ sources }: Joint): Source[] {
  const current = sources.filter(({ node }) => node.current);
  return current.length > 0 ? current : sources;
}

const amountOf = (joint: Joint) => sum(currentOf(joint), ({ amount }) => amount);

/** A share is the mean of the parts', and any other figure their sum. What they have in common counts once. */
function valuesOf(sources: Source[]): MetricValues {
  const values: Record<string, number> = {};
  for (const { node } of sources) {
    for (const [metric, value] of Object.entries(node.values)) {
      const isMean = /Share$|^host\.|limitBytes$/.test(metric);
      values[metric] = (values[metric] ?? 0) + value / (isMean ? sources.length : 1);
    }
  }
  return values;
}

function nodeOf(joint: Joint): Node {
  const { key, parent, focus } = joint;
  const sources = currentOf(joint);
  const rankOf = ({ node }: Source) => STATES.indexOf(node.state);
  const { node } = sources.reduce((first, each) => (rankOf(each) < rankOf(first) ? each : first));
  // The job's and a host's are shares of the time, and the others of their parent.
  const isOfTime = !parent?.parent;
  const whole = isOfTime ? sources.length : amountOf(parent);
  const share = node.share === null || !node.current ? node.share : Math.min(1, amountOf(joint) / whole || 0);
  const isUnder = node.state === 'true' && (share ?? 1) <= (node.threshold ?? 0) && share !== node.share;
  const note = isUnder
    ? `It is true in a part of ${parent ? 'what runs here' : 'the job'}, though not on average.`
    : node.note;
  return { ...node, key, parent: parent?.key ?? null, focus, share, note, values: valuesOf(sources) };
}

function* walk(joint: Joint): Generator<Node> {
  const node = nodeOf(joint);
  yield node;
  // Hosts are worth telling apart only where something was found.
  if (!joint.parent && node.state !== 'true' && joint.children.every(({ children }) => children.length === 0)) return;
  const greatest = joint.children.toSorted((a, b) => amountOf(b) - amountOf(a)).slice(0, MOST_PARTS_SHOWN);
  for (const child of greatest) yield* walk(child);
}

export function joinSearches(searches: readonly HostSearch[]): Node[] {
  const joints = new Map<string, Joint>();
  const add = (parent: Joint | undefined, focus: string, source: Source) => {
    const key = `${parent?.key ?? source.node.hypothesis}:${focus}`;
    const joint = joints.get(key) ?? { key, parent, focus, sources: [], children: [] };
    if (!joints.has(key)) parent?.children.push(joint);
    joints.set(key, joint);
    joint.sources.push(source);
    return joint;
  };
  for (const { host, nodes } of searches) {
    const placed = new Map<string | null, { joint: Joint; amount: number }>();
    for (const node of nodes) {
      const above = placed.get(node.parent);
      const source = { node, amount: (above?.amount ?? 1) * (node.share ?? 0) };
      const joint = above
        ? add(above.joint, node.focus, source)
        : add(add(undefined, ALL_HOSTS, source), hostFocus(host), source);
      placed.set(node.key, { joint, amount: source.amount });
    }
  }
  return [...joints.values()].filter(({ parent }) => !parent).flatMap((top) => [...walk(top)]);
}
