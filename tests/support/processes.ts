// What the kernel says of a process, to check what Scansion claims. Scansion's own reader of /proc has no part in it.
import { readFileSync } from 'node:fs';

type Pid = number | string;

export function statusOf(pid: Pid, field: string): string {
  return new RegExp(`^${field}:\\s*(\\S+)`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1] ?? '';
}

/** The kernel's letter for it: S asleep, T stopped, t stopped by a tracer, Z a zombie. */
export const stateOf = (pid: Pid) => statusOf(pid, 'State');
export const isStopped = (pid: Pid) => stateOf(pid) === 'T';
/** A list such as `0-3,8`. */
export const cpusOf = (pid: Pid) => statusOf(pid, 'Cpus_allowed_list');

export function isAlive(pid: Pid): boolean {
  try {
    return !/[ZX]/.test(stateOf(pid));
  } catch {
    return false;
  }
}

export function childCount(pid: Pid): number {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).length;
}
