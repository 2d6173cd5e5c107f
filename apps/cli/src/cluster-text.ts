import { columns } from '@scansion/client/terminal';
import {
  CLUSTERS,
  type Cluster,
  type ClusterHost,
  type ClusterName,
  format,
  formatBytes,
  formatFreeGpus,
  type Peer,
  sizeOfOffer,
  takesJobs,
  unallocated,
} from '@scansion/protocol';

function rowOf(node: ClusterHost, hasPartitions: boolean): string[] {
  const { name, nativeState, reason, load, cores, memoryBytes, jobs, partitions, labels } = node;
  const free = takesJobs(node) ? unallocated(node) : undefined;
  return [
    name,
    nativeState.toLowerCase() + (reason ? ` (${reason})` : ''),
    format(load.cpu, 'share'),
    `${free?.cores ?? '–'} of ${cores}${node.gpus ? `, and ${formatFreeGpus(free, node.gpus)}` : ''}`,
    `${format(free?.memoryBytes, 'bytes')} of ${formatBytes(memoryBytes)}`,
    String(jobs.length),
    ...(hasPartitions ? [partitions.join(',')] : []),
    Object.entries(labels)
      .map((pair) => pair.join('='))
      .join(' '),
  ];
}

export function listCluster(name: ClusterName, { nodes, problem }: Cluster): string[] {
  const { title, hostWord } = CLUSTERS[name];
  if (problem) return [`${title}'s ${hostWord}s are not known now. ${problem}`];
  if (nodes.length === 0) return [`${title} shows no ${hostWord}s.`];
  const hasPartitions = nodes.some(({ partitions }) => partitions.length > 0);
  const heads = [
    `${title} ${hostWord}`,
    'state',
    'load',
    'free cores',
    'free memory',
    'jobs',
    ...(hasPartitions ? ['partitions'] : []),
    'labels',
  ];
  return columns([heads.map((head) => head.toUpperCase()), ...nodes.map((node) => rowOf(node, hasPartitions))]);
}

export function describePeers(peers: Peer[]): string[] {
  const rows = peers.map(({ name, serverUrl, offer, problem, jobs }) => {
    if (!offer) return [name, serverUrl, '–', '–', '–', String(jobs.length), `out of touch. ${problem ?? ''}`];
    const { hosts, cores, freeCores, idleness, launchers } = sizeOfOffer(offer);
    return [
      name,
      serverUrl,
      String(hosts),
      `${freeCores} of ${cores}`,
      format(idleness, 'share'),
      String(jobs.length),
      launchers.join(', ') || 'no hosts now',
    ];
  });
  return columns([['PEER', 'ADDRESS', 'HOSTS', 'FREE CORES', 'IDLENESS', 'OUR JOBS', 'RUNS JOBS ON'], ...rows]);
}
