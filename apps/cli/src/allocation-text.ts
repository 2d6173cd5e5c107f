// A job's Slurm allocation against what it used, for a terminal.

import { columns } from '@scansion/client/terminal';
import { allocationOf, format, formatCount, formatNumber, markCpuBound, type SlurmUse } from '@scansion/protocol';

const MOST_NODES = 8;

const outOf = (used: string, given: string | null) => (given === null ? used : `${used} of ${given}`);
const bytes = (value: number | null) => (value === null ? null : format(value, 'bytes'));

function describeUse(use: SlurmUse, { usedCores, cpus, peakMemoryBytes, memoryBytes } = allocationOf(use)): string[] {
  return [
    outOf(markCpuBound(use, formatNumber(usedCores)), formatCount(cpus, 'CPU')),
    outOf(format(peakMemoryBytes, 'bytes'), bytes(memoryBytes)),
  ];
}

function describeTime({ usedSeconds, limitSeconds }: SlurmUse): string {
  return outOf(format(usedSeconds, 'seconds'), limitSeconds === null ? null : format(limitSeconds, 'seconds'));
}

export function describeAllocation(use: SlurmUse): string {
  const amounts = use.nodes.length > 0 ? describeUse(use) : [];
  return `Slurm job ${use.id} used ${[...amounts, describeTime(use)].join(', ')}`;
}

export function describeSlurm(use: SlurmUse): string[] {
  const { id, cluster, partition, restarts, array, family, nodes, next } = use;
  const requeued = restarts > 0 ? `, requeued ${formatCount(restarts, 'time')}` : '';
  const rows = [
    ['Job', `${id} on ${cluster}${partition ? `, in partition ${partition}` : ''}${requeued}`],
    array && ['Array', `task ${array.task} of ${array.job}; list them with: scansion jobs ${family}`],
    ...nodes.slice(0, MOST_NODES).map((node) => [node.name, describeUse(use, node).join(', ')]),
    nodes.length > MOST_NODES && [`All ${nodes.length}`, describeUse(use).join(', ')],
    ['Time', describeTime(use)],
    next && ['Next time', next.flags],
    next?.note && ['', next.note],
  ];
  return columns(rows.filter((row) => Array.isArray(row)));
}
