// What attaching and tools need to know of a process, and measuring does not. Undefined means gone, or closed to us.
import { readFileSync, readlinkSync } from 'node:fs';
import type { ProcessIdentity } from './identity.ts';
import { attempt, countOf, field, readLink } from './read.ts';
import { readOfLiveThread } from './stat.ts';

const PF_KTHREAD = 0x20_0000;

const read = (path: string) => attempt(() => readFileSync(path, 'utf8'));

/** The first number on a line of `status`. For `Uid`, that is the real user. */
export function readStatusNumber(pid: number, key: 'Tgid' | 'TracerPid' | 'Uid'): number | undefined {
  return countOf(field(read(`/proc/${pid}/status`) ?? '', key));
}

/** Fields of `stat`, by their numbers in proc(5). */
function readStatFields(pid: number, ...positions: number[]): number[] {
  const text = read(`/proc/${pid}/stat`);
  const fields = text?.slice(text.lastIndexOf(')') + 2).split(' ') ?? [];
  return positions.map((position) => Number(fields[position - 3]));
}

export const readSessionId = (pid: number) => readStatFields(pid, 6)[0];

export function isKernelThread(pid: number): boolean {
  const [flags = 0] = readStatFields(pid, 9);
  return (flags & PF_KTHREAD) !== 0;
}

export function readDirectory(pid: number): string | undefined {
  return readOfLiveThread(pid, (id) => readLink(`/proc/${id}/cwd`));
}

/** A zombie has no directory, but the error tells whether we would be allowed to see it. */
function mayInspect(pid: number): boolean {
  try {
    readlinkSync(`/proc/${pid}/cwd`);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT';
  }
}

/** The wait status of a process that has exited, until its parent collects it. */
export function readZombieStatus({ pid, startTicks }: ProcessIdentity): number | undefined {
  // To those who may not inspect it, the kernel shows a status of 0.
  const isShown = mayInspect(pid);
  const [started, status] = readStatFields(pid, 22, 52);
  return started === startTicks && (status || (isShown && status === 0)) ? status : undefined;
}

/** Whether it began with this `NAME=value` in its environment. */
export function hasVariable(pid: number, entry: string): boolean {
  const environment = readOfLiveThread(pid, (id) => read(`/proc/${id}/environ`) || undefined);
  return environment?.split('\0').includes(entry) === true;
}

/** As the process was started with it. One that is not set reads as empty. */
export function readVariable(pid: number, name: string): string {
  const entries = read(`/proc/${pid}/environ`)?.split('\0');
  return entries?.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1) ?? '';
}

export function readUserName(userId: number): string | undefined {
  return read('/etc/passwd')?.match(new RegExp(`^([^:\\n]+):[^:\\n]*:${userId}:`, 'm'))?.[1];
}

/** Whether Yama keeps a plain user's process from tracing any but its own descendants. */
export function isTracingRestricted(): boolean {
  return process.geteuid?.() !== 0 && Number(read('/proc/sys/kernel/yama/ptrace_scope') ?? 0) > 0;
}
