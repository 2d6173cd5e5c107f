// Reads what `condor_status -json` prints. A dynamic slot is counted in the one that it was cut from.

import type { ClusterHost } from '@scansion/protocol';
import { withGpus } from '@scansion/protocol';

const MiB = 2 ** 20;
const ALWAYS_SHOWN = ['OpSysAndVer'];

export const SLOT_ATTRIBUTES = [
  ...['Name', 'Machine', 'Arch', 'OpSys', 'DynamicSlot', 'PartitionableSlot', 'State', 'Activity', 'Draining'],
  ...['Cpus', 'Memory', 'TotalSlotCpus', 'TotalSlotMemory', 'TotalCpus', 'TotalLoadAvg', 'EnteredCurrentState'],
  ...['GPUs', 'TotalSlotGPUs'],
  ...ALWAYS_SHOWN,
];

export const parentSlotOf = (name: string) => name.replace(/_\d+@/, '@');

/** An attribute that is true is "yes", as a label of the pool's would be. One that is false, or an expression, is none. */
function labelOf(value: unknown): string | undefined {
  if (value === true) return 'yes';
  const isText = typeof value === 'string' && !value.startsWith('/Expr(');
  return isText || Number.isInteger(value) ? String(value) : undefined;
}

function readSlot(given: Record<string, unknown>, labelNames: string[]): ClusterHost[] {
  const ad = new Map(Object.entries(given).map(([name, value]) => [name.toLowerCase(), value]));
  const get = (name: string) => ad.get(name.toLowerCase());
  const text = (name: string) => String(get(name) ?? '');
  const number = (name: string) => Number(get(name)) || 0;
  if (get('DynamicSlot') === true || text('OpSys') !== 'LINUX') return [];
  const [cores, memory] = [number('TotalSlotCpus') || number('Cpus'), number('TotalSlotMemory') || number('Memory')];
  const state = text('State');
  const isTaken = ['Claimed', 'Matched', 'Preempting'].includes(state) && get('PartitionableSlot') !== true;
  const [freeCores, freeMemory] = isTaken ? [0, 0] : [number('Cpus'), number('Memory')];
  const gpus = number('TotalSlotGPUs') || number('GPUs');
  const use = freeCores === 0 ? 'allocated' : freeCores < cores ? 'mixed' : 'idle';
  const labels = [...ALWAYS_SHOWN, ...labelNames].map((name) => [name, labelOf(get(name))]);
  const load = get('TotalLoadAvg') === undefined ? null : number('TotalLoadAvg') / (number('TotalCpus') || cores);
  return [
    {
      launcher: 'condor',
      name: text('Name'),
      machine: text('Machine'),
      arch: text('Arch').toLowerCase(),
      labels: Object.fromEntries(labels.filter(([, value]) => value !== undefined)),
      state: state === 'Owner' && use !== 'allocated' ? 'owner' : use,
      nativeState: `${state}/${text('Activity')}`,
      reason: null,
      draining: state === 'Drained' || get('Draining') === true,
      partitions: [],
      cores,
      memoryBytes: memory * MiB,
      allocated: {
        cores: cores - freeCores,
        memoryBytes: (memory - freeMemory) * MiB,
        ...withGpus(isTaken ? gpus : gpus - number('GPUs')),
      },
      ...withGpus(gpus),
      load: { cpu: load && Math.min(1, load) },
      lastBusyAt: number('EnteredCurrentState') * 1000 || null,
      jobs: [],
      benchmarks: { results: [], running: null, due: [] },
    },
  ];
}

/** `labelNames` are the attributes to read as labels. */
export function readSlots(json: string, labelNames: string[]): ClusterHost[] {
  const ads: Record<string, unknown>[] = json.trim() ? JSON.parse(json) : [];
  return ads.flatMap((ad) => readSlot(ad, labelNames)).sort((a, b) => a.name.localeCompare(b.name));
}
