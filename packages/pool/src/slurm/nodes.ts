// Reads what `scontrol --oneliner show` prints. Its JSON needs a plugin that many clusters lack.
import type { SlurmNode, SlurmPartition } from '@scansion/protocol';
import { readSlurmSeconds } from './notation.ts';

const MiB = 2 ** 20;
/** Node's names, which agents report, for the kernel's. */
const ARCHES: Record<string, string> = { x86_64: 'x64', aarch64: 'arm64', ppc64le: 'ppc64' };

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

function readNode(line: string): SlurmNode {
  const { text, number, list } = fieldsOf(line);
  const [name = '', slurmState = 'UNKNOWN', arch = ''] = [text('NodeName'), text('State'), text('Arch')];
  const state = stateOf(slurmState);
  const cores = number('CPUEfctv') ?? number('CPUTot') ?? 1;
  const load = number('CPULoad');
  // A resource may name its sockets, as in gpu:a100:4(S:0,2).
  const resources = (text('Gres') ?? '').replace(/\(.*?\)/g, '').split(',');
  const labels = [...list('AvailableFeatures'), ...resources.map((each) => each.replace(/:.*/, ''))].filter(Boolean);
  return {
    launcher: 'slurm',
    name,
    machine: text('NodeHostName') ?? name,
    arch: ARCHES[arch] ?? arch,
    labels: Object.fromEntries(labels.map((label) => [label, 'yes'])),
    state,
    draining: /DRAIN|FAIL|MAINT/.test(slurmState),
    slurmState,
    reason: / Reason=(.*?)(?: \[\S+@\S+\].*| (?:Comment|Extra)=.*)?$/.exec(line)?.[1]?.trim() ?? null,
    partitions: list('Partitions'),
    cores,
    memoryBytes: ((number('RealMemory') ?? 0) - (number('MemSpecLimit') ?? 0)) * MiB,
    allocated: { cores: number('CPUAlloc') ?? 0, memoryBytes: (number('AllocMem') ?? 0) * MiB },
    load: { cpu: load === undefined || state === 'down' ? null : Math.min(1, load / (number('CPUTot') ?? cores)) },
    // biome-ignore lint/style/noRestrictedGlobals: parsing reads no clock
    lastBusyAt: Date.parse(text('LastBusyTime') ?? '') || null,
    jobs: [],
    benchmarks: { results: [], running: null, due: [] },
  };
}

const linesOf = (output: string, key: string) => output.split('\n').filter((line) => line.startsWith(`${key}=`));

export const readNodes = (output: string): SlurmNode[] => linesOf(output, 'NodeName').map(readNode);

export function readPartitions(output: string): SlurmPartition[] {
  return linesOf(output, 'PartitionName').map((line) => {
    const { text } = fieldsOf(line);
    return {
      name: text('PartitionName') ?? '',
      isDefault: text('Default') === 'YES',
      isUp: text('State') === 'UP',
      maxSeconds: readSlurmSeconds(text('MaxTime') ?? '') ?? null,
    };
  });
}
