import { columns } from '@scansion/client/terminal';
import {
  format,
  formatBytes,
  formatCommand,
  type SlurmCluster,
  type SlurmNode,
  type SlurmRun,
} from '@scansion/protocol';

function rowOf({
  name,
  state,
  slurmState,
  reason,
  load,
  cores,
  memoryBytes,
  allocated,
  jobs,
  partitions,
  labels,
}: SlurmNode): string[] {
  const isDown = state === 'down';
  return [
    name,
    slurmState.toLowerCase() + (reason ? ` (${reason})` : ''),
    format(load.cpu, 'share'),
    `${isDown ? '–' : cores - allocated.cores} of ${cores}`,
    `${isDown ? '–' : formatBytes(Math.max(0, memoryBytes - allocated.memoryBytes))} of ${formatBytes(memoryBytes)}`,
    String(jobs.length),
    partitions.join(','),
    Object.keys(labels)
      .map((label) => `${label}=yes`)
      .join(' '),
  ];
}

export function describeCluster({ nodes, problem }: SlurmCluster): string[] {
  const heads = ['SLURM NODE', 'STATE', 'LOAD', 'FREE CORES', 'FREE MEMORY', 'JOBS', 'PARTITIONS', 'LABELS'];
  if (problem) return [`Slurm's nodes are not known now. ${problem}`];
  return nodes.length > 0 ? columns([heads, ...nodes.map(rowOf)]) : ['Slurm shows no nodes.'];
}

export function describeSlurmRun({ jobId, state, reason, node, flags, preferred }: SlurmRun): string[] {
  const rows = {
    Job: jobId && [jobId, state, node && `on ${node}`].filter(Boolean).join(' '),
    [state === 'PENDING' ? 'Waits for' : 'Waited for']: reason,
    sbatch: formatCommand(flags),
    'First offer': preferred,
  };
  return columns(Object.entries(rows).flatMap(([title, text]) => (text ? [[title, text]] : [])));
}
