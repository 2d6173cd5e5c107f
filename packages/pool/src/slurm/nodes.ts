// Reads what `scontrol --oneliner show` prints. Its JSON needs a plugin that many clusters lack.

import type { SlurmCluster, SlurmNode, SlurmPartition } from '@scansion/protocol';
import { withGpus } from '@scansion/protocol';
import { readSlurmSeconds } from './notation.ts';

const MiB = 2 ** 20;
/** Free text, such as a reason, comes after every field that is read here, so the first match is the real one. */
function fieldsOf(line: string) {
  const text = (key: string) => {
    const value = new RegExp(`(?:^| )${key}=(\\S*)`).exec(line)?.[1];
    return value === '(null)' ? undefined : value;
  };
  const number = (key: string) => {
    const value = Number.parseFloat(text(key) ?? '');
    return Number.isNaN(value) ? undefined : value;
  };
  return { text, number, list: (key: string) => text(key)?.split(',').filter(Boolean) ?? [] };
}

function stateOf(slurmState: string): SlurmNode['state'] {
  if (/^(DOWN|ERROR|FUTURE|UNKNOWN)|\*|NOT_RESPONDING|INVAL/.test(slurmState)) return 'down';
  return slurmState.startsWith('ALLOC') ? 'allocated' : slurmState.startsWith('MIX') ? 'mixed' : 'idle';
}

/** A resource may name its sockets or devices, as in gpu:a100:4(S:0,2). */
const resourcesIn = (list = '') => list.replace(/\(.*?\)/g, '').split(',');
const gpusIn = (list: string | undefined) =>
  withGpus(resourcesIn(list).reduce((sum, each) => sum + Number(/^gpu:(?:.*:)?(\d+)$/.exec(each)?.[1] ?? 0), 0));

function readNode(line: string): SlurmNode {
  const { text, number, list } = fieldsOf(line);
  const [name = '', slurmState = 'UNKNOWN', arch = ''] = [text('NodeName'), text('State'), text('Arch')];
  const state = stateOf(slurmState);
  const cores = number('CPUEfctv') ?? number('CPUTot') ?? 1;
  const load = number('CPULoad');
  const resources = resourcesIn(text('Gres'));
  const labels = [...list('AvailableFeatures'), ...resources.map((each) => each.replace(/:.*/, ''))].filter(Boolean);
  return {
    launcher: 'slurm',
    name,
    machine: text('NodeHostName') ?? name,
    arch,
    labels: Object.fromEntries(labels.map((label) => [label, 'yes'])),
    state,
    draining: /DRAIN|FAIL|MAINT/.test(slurmState),
    slurmState,
    nativeState: slurmState,
    reason: / Reason=(.*?)(?: \[\S+@\S+\].*| (?:Comment|Extra)=.*)?$/.exec(line)?.[1]?.trim() ?? null,
    partitions: list('Partitions'),
    cores,
    memoryBytes: ((number('RealMemory') ?? 0) - (number('MemSpecLimit') ?? 0)) * MiB,
    ...gpusIn(text('Gres')),
    allocated: {
      cores: number('CPUAlloc') ?? 0,
      memoryBytes: (number('AllocMem') ?? 0) * MiB,
      ...gpusIn(text('GresUsed')),
    },
    load: { cpu: load === undefined || state === 'down' ? null : Math.min(1, load / (number('CPUTot') ?? cores)) },
    // biome-ignore lint/style/noRestrictedGlobals: parsing reads no clock
    lastBusyAt: Date.parse(text('LastBusyTime') ?? '') || null,
    jobs: [],
    benchmarks: { results: [], running: null, due: [] },
  };
}

const linesOf = (output: string, key: string) => output.split('\n').filter((line) => line.startsWith(`${key}=`));

export const readNodes = (output: string): SlurmNode[] => linesOf(output, 'NodeName').map(readNode);

/** `output` has them all. `listed` is what Slurm shows unasked, which leaves out those that the user may not use too. */
export function readPartitions(output: string, listed = output): SlurmPartition[] {
  const shown = new Set(linesOf(listed, 'PartitionName').map((line) => fieldsOf(line).text('PartitionName')));
  return linesOf(output, 'PartitionName').map((line) => {
    const { text } = fieldsOf(line);
    return {
      name: text('PartitionName') ?? '',
      isDefault: text('Default') === 'YES',
      isUp: text('State') === 'UP',
      isHidden: text('Hidden') === 'YES' || !shown.has(text('PartitionName')),
      maxSeconds: readSlurmSeconds(text('MaxTime') ?? '') ?? null,
    };
  });
}

/** Those with one of these names. Their `nodes` is a Slurm host list. */
export function readReservations(output: string, names: string[]): { nodes: string; partition: string | undefined }[] {
  return linesOf(output, 'ReservationName').flatMap((line) => {
    const { text } = fieldsOf(line);
    if (!names.includes(text('ReservationName') ?? '')) return [];
    return { nodes: text('Nodes') ?? '', partition: text('PartitionName') };
  });
}

/** Leaves out the hidden partitions, but for the default and the `named` ones, and the nodes that only they have. */
export function withoutHidden<Cluster extends Pick<SlurmCluster, 'nodes' | 'partitions'>>(
  cluster: Cluster,
  named: string[] = [],
): Cluster {
  const hidden = cluster.partitions.filter((each) => each.isHidden && !each.isDefault && !named.includes(each.name));
  const isShown = (name: string) => !hidden.some((each) => each.name === name);
  return {
    ...cluster,
    partitions: cluster.partitions.filter(({ name }) => isShown(name)),
    nodes: cluster.nodes.filter(({ partitions }) => partitions.length === 0 || partitions.some(isShown)),
  };
}
