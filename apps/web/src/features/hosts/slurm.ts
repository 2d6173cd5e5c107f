// What Slurm's nodes add up to.
import { formatCount, type Resources, type SlurmCluster, type SlurmNode } from '@scansion/protocol';

const isOpen = ({ state, draining }: SlurmNode) => state !== 'down' && !draining;

/** What Slurm could allocate now. */
export function unallocated(node: SlurmNode): Resources {
  const left = (key: keyof Resources) => (isOpen(node) ? Math.max(0, node[key] - node.allocated[key]) : 0);
  return { cores: left('cores'), memoryBytes: left('memoryBytes') };
}

export function describeCluster({ nodes, problem, heardAt }: SlurmCluster): {
  text: string;
  tone: 'good' | 'info' | 'warning';
} {
  if (problem) return { text: 'Slurm does not answer.', tone: 'warning' };
  if (nodes.length === 0)
    return { text: heardAt === null ? 'Asking Slurm for its nodes.' : 'Slurm shows no nodes.', tone: 'info' };
  const free = nodes.reduce((sum, node) => sum + unallocated(node).cores, 0);
  const such = (some: SlurmNode[], what: string) =>
    some.length === 0 ? [] : some.length === 1 ? `${some[0]?.name} is ${what}` : `${some.length} are ${what}`;
  const down = nodes.filter(({ state }) => state === 'down');
  const clauses = [
    `Slurm has ${formatCount(nodes.length, 'node')}, with ${free > 0 ? formatCount(free, 'core') : 'no core'} free`,
    such(down, 'down'),
    such(
      nodes.filter(({ state, draining }) => draining && state !== 'down'),
      'draining',
    ),
  ];
  return { text: `${clauses.flat().join('; ')}.`, tone: down.length > 0 ? 'warning' : free > 0 ? 'good' : 'info' };
}
