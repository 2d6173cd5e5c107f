import { LIMITS, type ProcessRow } from '@scansion/protocol';
import { toDecimals } from './precision.ts';
import type { Activity } from './threads.ts';
import type { WatchedProcess } from './watched-process.ts';

/** One busy thread says more about a process than a dozen idle helpers do. */
function doingOf({ shares, stat }: WatchedProcess): Activity {
  if (stat.state === 'T') return 'stopped';
  const { running = 0, waiting = 0 } = shares;
  if (running + waiting >= 0.5) return running >= waiting ? 'running' : 'waiting';
  const [longest] = (Object.entries(shares) as [Activity, number][]).sort((a, b) => b[1] - a[1]);
  return longest?.[0] ?? (stat.state === 'R' ? 'running' : 'unknown');
}

/** The processes to list. Past the limit, the busiest are kept, each with its ancestors. */
export function listProcesses(
  processes: WatchedProcess[],
  isCharted: (watched: WatchedProcess) => boolean,
): ProcessRow[] {
  const listed = new Set<WatchedProcess>();
  for (const watched of processes.toSorted((a, b) => b.ownGain.cpuSeconds - a.ownGain.cpuSeconds)) {
    if (listed.size >= LIMITS.listedProcesses) break;
    for (let each: WatchedProcess | undefined = watched; each && !listed.has(each); each = each.parent)
      listed.add(each);
  }
  return processes
    .filter((watched) => listed.has(watched))
    .slice(0, LIMITS.listedProcesses)
    .map((watched) => ({
      pid: watched.stat.pid,
      parentPid: watched.stat.parentPid,
      program: watched.program,
      command: watched.command,
      doing: doingOf(watched),
      cpuCores: toDecimals(watched.shares.running ?? 0, 3),
      memoryBytes: watched.memoryBytes === undefined ? null : Math.round(watched.memoryBytes),
      threads: watched.stat.threads,
      ageSeconds: toDecimals(watched.ageSeconds, 2),
      charted: isCharted(watched),
    }));
}
