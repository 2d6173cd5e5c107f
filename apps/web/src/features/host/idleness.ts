import { formatCount, formatNumber } from '@scansion/protocol';

/** One second is too jumpy to read. */
const RECENT_SECONDS = 3;

export interface Idleness {
  cores: number;
  idleCores: number;
}

export function idlenessOf(coreLoads: number[][]): Idleness | undefined {
  const cores = coreLoads.at(-1)?.length;
  if (!cores) return undefined;
  const recent = coreLoads.slice(-RECENT_SECONDS).filter((loads) => loads.length === cores);
  const busyCores = recent.flat().reduce((sum, load) => sum + load, 0) / recent.length;
  return { cores, idleCores: Math.max(0, Math.round((cores - busyCores) * 10) / 10) };
}

export function describeIdleness({ cores, idleCores }: Idleness): string {
  const all = cores === 1 ? 'The one core is' : cores === 2 ? 'Both cores are' : `All ${cores} cores are`;
  if (idleCores < 0.15) return `${all} busy.`;
  if (cores - idleCores < 0.15) return `${all} idle.`;
  return `${formatNumber(idleCores)} of ${formatCount(cores, 'core')} ${idleCores === 1 ? 'is' : 'are'} idle.`;
}
