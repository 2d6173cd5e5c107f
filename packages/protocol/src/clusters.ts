// What the hosts of a batch system, or of another domain, add up to.

import type { Resources } from './answers/fields.ts';
import type { Cluster, ClusterHost, HostList } from './answers/hosts.ts';
import { CLUSTER_NAMES, CLUSTERS, type ClusterName, isCluster } from './launchers.ts';
import { withGpus } from './room.ts';
import type { DomainOffer, HostGroup } from './schemas/index.ts';
import { formatCount } from './units.ts';

/** Those that the server has. */
export function clustersIn(list: HostList): [ClusterName, Cluster][] {
  return CLUSTER_NAMES.flatMap((name): [ClusterName, Cluster][] => (list[name] ? [[name, list[name]]] : []));
}

export const takesJobs = ({ state, draining }: ClusterHost) => state !== 'down' && state !== 'owner' && !draining;

/** What its batch system could allocate now. */
export function unallocated(node: ClusterHost): Resources {
  const left = (key: keyof Resources) =>
    takesJobs(node) ? Math.max(0, (node[key] ?? 0) - (node.allocated[key] ?? 0)) : 0;
  return { cores: left('cores'), memoryBytes: left('memoryBytes'), ...withGpus(left('gpus')) };
}

export function describeCluster(
  name: ClusterName,
  { nodes, problem, heardAt }: Cluster,
): { text: string; tone: 'good' | 'info' | 'warning' } {
  const { title, hostWord } = CLUSTERS[name];
  if (problem) return { text: `${title} does not answer.`, tone: 'warning' };
  if (nodes.length === 0) {
    const text = heardAt === null ? `Asking ${title} for its ${hostWord}s.` : `${title} shows no ${hostWord}s.`;
    return { text, tone: 'info' };
  }
  const free = nodes.reduce((sum, node) => sum + unallocated(node).cores, 0);
  const such = (holds: (node: ClusterHost) => boolean, what: string) => {
    const some = nodes.filter(holds);
    return some.length === 0 ? [] : [some.length === 1 ? `${some[0]?.name} is ${what}` : `${some.length} are ${what}`];
  };
  const down = such(({ state }) => state === 'down', 'down');
  const clauses = [
    `${title} has ${formatCount(nodes.length, hostWord)}, with ${free > 0 ? formatCount(free, 'core') : 'no core'} free`,
    ...down,
    ...such(({ state, draining }) => draining && state !== 'down', 'draining'),
    ...such(({ state }) => state === 'owner', 'in use by an owner'),
  ];
  return { text: `${clauses.join('; ')}.`, tone: down.length > 0 ? 'warning' : free > 0 ? 'good' : 'info' };
}

/** What a peer's offer adds up to, within its owner's limit. */
export function sizeOfOffer({ queues, limit }: DomainOffer) {
  const groups = queues.flatMap((queue) => queue.groups);
  const total = (amountOf: (group: HostGroup) => number) => groups.reduce((sum, group) => sum + amountOf(group), 0);
  const hosts = total(({ count }) => count);
  return {
    hosts,
    cores: Math.min(
      total(({ count, cores }) => count * cores),
      limit?.cores ?? Infinity,
    ),
    freeCores: Math.min(
      total(({ freeCores }) => freeCores),
      limit?.freeCores ?? Infinity,
    ),
    idleness: hosts > 0 ? total(({ count, idleness }) => count * idleness) / hosts : null,
    launchers: queues.map(({ launcher }) => (isCluster(launcher) ? CLUSTERS[launcher].title : launcher)),
  };
}
