// The process to attach to: whether it may be watched, what it is, and how it ends.
import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import {
  hasExited,
  isKernelThread,
  type ProcessIdentity,
  readArguments,
  readDirectory,
  readIfAlive,
  readStat,
  readStatusNumber,
  readUserName,
  readZombieStatus,
} from '@scansion/procfs';
import { Refusal } from '@scansion/protocol';
import { decodeStatus, openPidfd, readPidfdStatus, waitUntilReadable } from '../process/libc.ts';

/** Without a pidfd, the end is found by looking this often. */
const LOOK_MS = 100;

export interface Target extends ProcessIdentity {
  name: string;
  argv: string[];
  directory: string;
  /** Undefined for our own user. */
  user: string | undefined;
  /** Opened at once, since the kernel keeps a status only for those who held one before the end. */
  pidfd: number | undefined;
}

function isForbidden(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Throws a Refusal for what cannot be watched. */
export function findTarget(pid: number): Target {
  const pidfd = openPidfd(pid);
  const stat = readStat(pid);
  const userId = readStatusNumber(pid, 'Uid');
  const owner = userId === undefined ? undefined : (readUserName(userId) ?? `uid ${userId}`);
  const what = stat ? `Process ${pid} (${stat.name})` : `Process ${pid}`;
  if (isKernelThread(pid)) throw new Refusal('bad-input', `${what} is a kernel thread. Give the pid of a program.`);
  // This comes before the test for a process that is gone, since /proc may hide other users' processes.
  if (isForbidden(pid)) {
    const whose = owner ? `another user, ${owner}` : 'another user';
    throw new Refusal('forbidden', `${what} belongs to ${whose}. Attach as that user, or as root.`);
  }
  if (!stat) throw new Refusal('not-found', `There is no process ${pid}. It may have ended; find the pid with ps.`);
  if (hasExited(stat)) {
    throw new Refusal('not-found', `${what} has already ended, and is a zombie. Give the pid of a running process.`);
  }
  const leader = readStatusNumber(pid, 'Tgid') ?? pid;
  if (leader !== pid) {
    throw new Refusal('bad-input', `${pid} is a thread of process ${leader}. Use: scansion attach ${leader}`);
  }
  if (pid === process.pid) throw new Refusal('bad-input', `${what} is this command itself. Give another pid.`);
  const argv = readArguments(pid) ?? [stat.name];
  // The kernel's name is cut to 15 bytes, while the first word may be a script's interpreter, or `-bash`.
  const fullName = argv.slice(0, 2).find((word) => stat.name.length === 15 && basename(word).startsWith(stat.name));
  return {
    pid,
    startTicks: stat.startTicks,
    name: fullName ? basename(fullName) : stat.name,
    argv,
    directory: readDirectory(pid) ?? '',
    user: userId === process.getuid?.() ? undefined : owner,
    pidfd,
  };
}

/** Settles when it has ended, with its status as a shell gives it, or null if only its parent learned that. */
export async function endOf(target: Target): Promise<number | null> {
  const { pidfd } = target;
  while (readIfAlive(target)) {
    if (pidfd !== undefined) await waitUntilReadable(pidfd);
    if (readIfAlive(target)) await delay(LOOK_MS);
  }
  const read = () => readZombieStatus(target) ?? (pidfd === undefined ? undefined : readPidfdStatus(pidfd));
  // /proc has the status until the parent collects it, and the pidfd from then on, with a moment between them.
  const status = read() ?? (await delay(LOOK_MS).then(read));
  return status === undefined ? null : decodeStatus(status).code;
}
