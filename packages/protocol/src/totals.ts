// A job's CPU total as it is shown, wherever that is.
import { format } from './units.ts';

export interface CpuTotal {
  cpuSeconds: number;
  /** Set if a parent discarded its children's counters, so that only what was seen of them is counted. */
  isCpuLowerBound?: boolean | undefined;
}

/** For any figure that is made from the CPU total. */
export function markCpuBound({ isCpuLowerBound }: Partial<CpuTotal>, figure: string): string {
  return isCpuLowerBound ? `at least ${figure}` : figure;
}

export function formatCpuTime(total: CpuTotal): string {
  return markCpuBound(total, format(total.cpuSeconds, 'seconds'));
}

export function formatMeanCores(total: CpuTotal & { wallSeconds: number }): string {
  const { cpuSeconds, wallSeconds } = total;
  return wallSeconds > 0 ? markCpuBound(total, format(cpuSeconds / wallSeconds, 'cores')) : format(null, 'cores');
}
