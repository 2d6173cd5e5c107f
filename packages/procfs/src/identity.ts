import { hasExited, readStat, type Stat } from './stat.ts';

/** A pid is reused; a pid with its start time is not. */
export interface ProcessIdentity {
  pid: number;
  startTicks: number;
}

export const identityKey = ({ pid, startTicks }: ProcessIdentity) => `${pid}:${startTicks}`;

/** The process's present state, if it is still the same process and alive. */
export function readIfAlive(identity: ProcessIdentity): Stat | undefined {
  const stat = readStat(identity.pid);
  return stat?.startTicks === identity.startTicks && !hasExited(stat) ? stat : undefined;
}

/** Never reaches a later process with the same pid. Says whether the signal was sent. */
export function signalProcess(identity: ProcessIdentity, signal: NodeJS.Signals): boolean {
  if (!readIfAlive(identity)) return false;
  try {
    return process.kill(identity.pid, signal);
  } catch {
    return false;
  }
}
