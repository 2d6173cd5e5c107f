// The system calls that Node lacks. Constants and layouts are those of 64-bit Linux.
import { constants } from 'node:fs';
import { getSystemErrorMap, promisify } from 'node:util';
import koffi from 'koffi';

const libc = koffi.load(null);
const O_CLOEXEC = 0o2000000;
const [F_SETFD, F_SETFL, FD_CLOEXEC] = [2, 4, 1];
const [LOCK_EX, LOCK_NB] = [2, 4];
const PR_SET_CHILD_SUBREAPER = 36;
const RLIMIT_NOFILE = 7;
const FIONREAD = 0x541b;
const [POLLIN, POLLHUP] = [0x1, 0x10];
const SYS_PIDFD_OPEN = 434;
const [PIDFD_GET_INFO, PIDFD_INFO_EXIT] = [0xc040_ff0b, 8];
const WNOHANG = 1;
const CPUCLOCK_SCHED = 2;
const [SIG_DFL, SIG_IGN] = [0, 1];
const SIG_SETMASK = 2;
const SIGACTION_BYTES = 152;

/** Binds on first use, so that a run pays only for the calls that it makes. */
export function bind(prototype: string): (...args: unknown[]) => number {
  let bound: ((...args: unknown[]) => number) | undefined;
  return (...args) => {
    bound ??= libc.func(prototype);
    return bound(...args);
  };
}

const clockGetTime = bind('int clock_gettime(int, void *)');
const fcntl = bind('int fcntl(int, int, long)');
const flock = bind('int flock(int, int)');
const ioctl = bind('int ioctl(int, ulong, void *)');
const mkfifo = bind('int mkfifo(str, uint)');
const pipe2 = bind('int pipe2(void *, int)');
const poll = bind('int poll(void *, ulong, int)');
const prctl = bind('int prctl(int, long, long, long, long)');
const prlimit = bind('int prlimit(int, int, void *, void *)');
const raise = bind('int raise(int)');
const schedGetAffinity = bind('int sched_getaffinity(int, size_t, void *)');
const schedSetAffinity = bind('int sched_setaffinity(int, size_t, void *)');
const signal = bind('long signal(int, long)');
const syscall = bind('long syscall(long, long, long)');
const wait4 = bind('int wait4(int, void *, int, void *)');
const execve = bind('int execve(void *, void *, void *)');
const sigaction = bind('int sigaction(int, void *, void *)');
const sigprocmask = bind('int sigprocmask(int, void *, void *)');
const exit = bind('void _exit(int)');

export const lastErrno = () => koffi.errno();
export const readCString = (address: number): string => koffi.decode(BigInt(address), 'char', -1);

export function describeErrno(errno: number): string {
  return getSystemErrorMap().get(-errno)?.[1] ?? `error ${errno}`;
}

function checked(result: number): number {
  if (result < 0) throw new Error(describeErrno(koffi.errno()));
  return result;
}

export function openPipe(): { readFd: number; writeFd: number } {
  const fds = new Int32Array(2);
  checked(pipe2(fds, O_CLOEXEC));
  const [readFd = -1, writeFd = -1] = fds;
  return { readFd, writeFd };
}

export const makeFifo = (path: string) => mkfifo(path, 0o600) === 0;
export const closeOnExec = (fd: number) => fcntl(fd, F_SETFD, FD_CLOEXEC);
export const keepOnExec = (fd: number) => fcntl(fd, F_SETFD, 0);
export const makeBlocking = (fd: number) => fcntl(fd, F_SETFL, constants.O_RDONLY);
export const ignoreSignal = (number: number) => signal(number, SIG_IGN);
export const resetSignal = (number: number) => signal(number, SIG_DFL);
export const setSignalMask = (set: Buffer) => sigprocmask(SIG_SETMASK, set, null);
export const adoptOrphans = () => prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);

/** Answers with the way to put its handler back. */
export function ignoreSignalBriefly(number: number): () => void {
  const before = Buffer.alloc(SIGACTION_BYTES);
  sigaction(number, null, before);
  ignoreSignal(number);
  return () => sigaction(number, before, null);
}

/** Whether any process still holds the other end of this pipe. */
export function hasWriter(readFd: number): boolean {
  const request = Int32Array.of(readFd, 0);
  poll(request, 1, 0);
  return (((request[1] ?? 0) >> 16) & POLLHUP) === 0;
}

export function unreadBytes(pipeFd: number): number {
  const count = new Int32Array(1);
  checked(ioctl(pipeFd, FIONREAD, count));
  return count[0] ?? 0;
}

/** A mask has a bit for each CPU. Both answer false if the thread has gone, or is not ours to move. */
export const getAffinity = (threadId: number, mask: Uint8Array) => schedGetAffinity(threadId, mask.length, mask) === 0;
export const setAffinity = (threadId: number, mask: Uint8Array) => schedSetAffinity(threadId, mask.length, mask) === 0;

const timespec = new Uint32Array(4);

/**
 * The nanoseconds that all of a process's threads have run, those that have ended too. It is one system call, needs no
 * descriptor, and is open to any user. Undefined if the process has gone.
 */
export function readCpuClock(pid: number): number | undefined {
  // The id is as clock_getcpuclockid makes it.
  if (clockGetTime((~pid << 3) | CPUCLOCK_SCHED, timespec) !== 0) return undefined;
  return (timespec[0] ?? 0) * 1e9 + (timespec[2] ?? 0);
}

/** The lock lasts until the file is closed, which even SIGKILL does. */
export const tryLock = (fd: number) => flock(fd, LOCK_EX | LOCK_NB) === 0;

export function setOpenFilesLimit(pid: number, limit: { soft: number; hard: number }): void {
  prlimit(pid, RLIMIT_NOFILE, BigUint64Array.of(BigInt(limit.soft), BigInt(limit.hard)), null);
}

/** A descriptor that becomes readable when the process ends. Undefined before Linux 5.3. */
export function openPidfd(pid: number): number | undefined {
  const fd = syscall(SYS_PIDFD_OPEN, pid, 0);
  return fd < 0 ? undefined : fd;
}

/** The wait status of a process that its parent has collected. Undefined before Linux 6.15. */
export function readPidfdStatus(pidfd: number): number | undefined {
  // struct pidfd_info, which begins with a mask and ends with the status.
  const info = new Int32Array(16).fill(PIDFD_INFO_EXIT, 0, 1);
  return ioctl(pidfd, PIDFD_GET_INFO, info) === 0 && (info[0] ?? 0) & PIDFD_INFO_EXIT ? info[15] : undefined;
}

/** Waits on a worker thread. A signal may end the wait early. */
export async function waitUntilReadable(fd: number): Promise<void> {
  await promisify(libc.func('int poll(void *, ulong, int)').async)(Int32Array.of(fd, POLLIN), 1, -1);
}

export function decodeStatus(bits: number): Pick<Exit, 'code' | 'signal'> {
  const fatal = bits & 0x7f || null;
  return { code: fatal ? 128 + fatal : (bits >> 8) & 0xff, signal: fatal };
}

export interface Exit {
  pid: number;
  /** As a shell gives it: 128 plus the number after a signal. */
  code: number;
  signal: number | null;
  /** These take in the descendants that it waited for. */
  cpuSeconds: number;
  systemSeconds: number;
  peakResidentBytes: number;
}

/** Collects one child that has ended, if there is one. */
export function reapOne(): Exit | undefined {
  const [status, usage] = [new Int32Array(1), new BigInt64Array(18)];
  const pid = wait4(-1, status, WNOHANG, usage);
  if (pid <= 0) return undefined;
  const [bits = 0] = status;
  const [user = 0, userMicros = 0, system = 0, systemMicros = 0, peakKiB = 0] = Array.from(usage, Number);
  return {
    pid,
    ...decodeStatus(bits),
    cpuSeconds: user + system + (userMicros + systemMicros) / 1e6,
    systemSeconds: system + systemMicros / 1e6,
    peakResidentBytes: peakKiB * 1024,
  };
}

/** Leaves without Node's exit, which would put back the terminal modes that the job set. */
export function exitNow(code: number, bySignal?: number): never {
  if (bySignal !== undefined) {
    resetSignal(bySignal);
    raise(bySignal);
  }
  exit(code);
  throw new Error('_exit returned');
}

/** Answers only if it fails, with the errno. */
export function replaceProgram(path: Buffer, argv: Buffer, environment: Buffer): number {
  execve(path, argv, environment);
  return koffi.errno();
}

export const posixSpawn = {
  call: libc.func('int posix_spawn(void *, void *, void *, void *, void *, void *)'),
  initActions: bind('int posix_spawn_file_actions_init(void *)'),
  destroyActions: bind('int posix_spawn_file_actions_destroy(void *)'),
  addOpen: bind('int posix_spawn_file_actions_addopen(void *, int, str, int, uint)'),
  addClose: bind('int posix_spawn_file_actions_addclose(void *, int)'),
  addDup: bind('int posix_spawn_file_actions_adddup2(void *, int, int)'),
  initAttributes: bind('int posix_spawnattr_init(void *)'),
  setFlags: bind('int posix_spawnattr_setflags(void *, short)'),
  setMask: bind('int posix_spawnattr_setsigmask(void *, void *)'),
  setDefaults: bind('int posix_spawnattr_setsigdefault(void *, void *)'),
  addressOf: (bytes: Buffer): bigint => koffi.address(bytes),
};
