// What the pool's hosts add up to.
import { byMachine, formatCount, freeInPool, type Host, isInTouch, isOpen } from '@scansion/protocol';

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

export function describeLimits({ enforces: { memory, cores } }: Host): string {
  if (memory === cores) return memory ? 'Enforced' : 'Not enforced';
  return memory ? 'Memory only' : 'Cores only';
}

/** Why the totals may be less than the sum of the hosts. */
export function describeSharing(hosts: Host[]): string | undefined {
  const shared = byMachine(hosts.filter(isInTouch)).filter(({ length }) => length > 1);
  if (shared.length === 0) return undefined;
  const all = shared.flat();
  const who = all.length === 2 ? all.map(({ name }) => name).join(' and ') : `${all.length} hosts`;
  return `${who} share ${shared.length === 1 ? 'a machine' : `${shared.length} machines`}, whose cores and memory count once.`;
}
