// What the pool's hosts add up to.
import { formatCount, type Host, type Resources } from '@scansion/protocol';

/** As for the matchmaker: one busy thread measures a little under one core. */
const CORE_SLACK = 0.1;

export const isInTouch = ({ state }: Host) => state === 'idle' || state === 'busy';
const isOpen = ({ state, draining }: Host) => state === 'idle' && !draining;

function total(parts: Resources[]): Resources {
  const sum = (key: keyof Resources) => parts.reduce((all, part) => all + part[key], 0);
  return { cores: sum('cores'), memoryBytes: sum('memoryBytes') };
}

/** What neither the owner's work nor the pool's jobs take. */
export function freeOn({ cores, memoryBytes, load, jobs }: Host): Resources {
  const reserved = total(jobs);
  return {
    cores: Math.max(0, cores - Math.floor(load.cpu * cores + CORE_SLACK) - reserved.cores),
    memoryBytes: Math.max(0, Math.min(memoryBytes - reserved.memoryBytes, load.memoryAvailableBytes)),
  };
}

/** Only what a new job could have. */
export function freeInPool(hosts: Host[]): Resources {
  return total(hosts.filter(isOpen).map(freeOn));
}

/** The share of the samples that needed no report. */
export function savedShare(hosts: Host[]): number | null {
  const sum = (key: keyof Host['reports']) => hosts.reduce((all, { reports }) => all + reports[key], 0);
  return sum('samples') > 0 ? Math.max(0, 1 - sum('sent') / sum('samples')) : null;
}

const OTHERWISE: [holds: (host: Host) => boolean, ofOne: string, ofSeveral: string][] = [
  [({ state }) => state === 'contact-lost', 'is out of contact', 'are out of contact'],
  [
    ({ state, draining }) => state === 'busy' && !draining,
    'is busy with its owner’s work',
    'are busy with their owners’ work',
  ],
  [(host) => isInTouch(host) && host.draining, 'is draining', 'are draining'],
  [({ state }) => state === 'offline', 'is offline', 'are offline'],
];

function describeOpen(open: Host[], hosts: Host[]): string {
  const { cores } = freeInPool(open);
  const room = cores > 0 ? `with ${formatCount(cores, 'core')} free` : 'but the pool’s jobs have every core';
  if (open.length === 1) return `${open[0]?.name} is idle, ${room}`;
  if (open.length < hosts.length) return `${open.length} of ${hosts.length} hosts are idle, ${room}`;
  return `${hosts.length === 2 ? 'Both' : `All ${hosts.length}`} hosts are idle, ${room}`;
}

export function describePool(hosts: Host[]): { text: string; tone: 'good' | 'info' | 'warning' } {
  const open = hosts.filter(isOpen);
  const clauses = OTHERWISE.flatMap(([holds, ofOne, ofSeveral]) => {
    const such = hosts.filter(holds);
    if (such.length === 0) return [];
    return such.length === 1 ? `${such[0]?.name} ${ofOne}` : `${such.length} hosts ${ofSeveral}`;
  });
  const isTroubled = hosts.some(({ state }) => state === 'contact-lost') || !hosts.some(isInTouch);
  return {
    text: `${open.length > 0 ? [describeOpen(open, hosts), ...clauses].join('; ') : `No host can take a job now: ${clauses.join('; ')}`}.`,
    tone: isTroubled ? 'warning' : freeInPool(hosts).cores > 0 ? 'good' : 'info',
  };
}

export function labelsOf({ labels }: Host): string[] {
  return Object.entries(labels).map(([name, value]) => `${name}=${value}`);
}

export function describeLimits({ enforces: { memory, cores } }: Host): string {
  if (memory === cores) return memory ? 'Enforced' : 'Not enforced';
  return memory ? 'Memory only' : 'Cores only';
}
