// What the caller gave the starter, and the job must get in turn. Node changes some of it before our code runs.
import { constants, readFileSync } from 'node:fs';
import { constants as os } from 'node:os';
import { basename } from 'node:path';
import {
  readDescriptorFlags,
  readDescriptors,
  readExecutable,
  readOpenFilesLimit,
  readSignals,
} from '@scansion/procfs';
import { closeOnExec } from './libc.ts';

const SHELL = /\/(ba|da|a|z|k|mk)?sh$/;
const LAST_STANDARD_SIGNAL = 31;

export interface Inheritance {
  /** Above 2. */
  descriptors: number[];
  /** `NAME=value`, as bytes. */
  environment: Buffer[];
  ignoresHangup: boolean;
  ignoredSignals: number[];
  openFilesLimit: { soft: number; hard: number } | undefined;
}

/** One of the starter's own lists of NUL-ended words, byte for byte. */
export function readOwnWords(file: 'cmdline' | 'environ'): Buffer[] {
  const words = readFileSync(`/proc/self/${file}`, 'latin1').split('\0').slice(0, -1);
  return words.map((word) => Buffer.from(word, 'latin1'));
}

/** Node marks inherited descriptors close-on-exec, like its own, so they are told apart by what they are. */
function findInherited(own: Map<number, string>): number[] {
  const targets = [...own.values()];
  const parents = new Set(readDescriptors(process.ppid).values());
  const firstPoll = targets.indexOf('anon_inode:[eventpoll]');
  const lastEvent = targets.lastIndexOf('anon_inode:[eventfd]');
  const accessModes = (pipe: string) =>
    new Set([...own].filter(([, target]) => target === pipe).map(([fd]) => readDescriptorFlags(process.pid, fd) & 3));
  // Each of Node's event loops opens an epoll, then its pipes, then an eventfd.
  const isNodes = (target: string, position: number) =>
    position >= firstPoll &&
    position <= lastEvent &&
    (target.startsWith('anon_inode:') ||
      (target.startsWith('pipe:') && !parents.has(target) && accessModes(target).size === 2));
  return [...own].filter(([fd, target], position) => fd > 2 && !isNodes(target, position)).map(([fd]) => fd);
}

/** Node resets ignored signals, so `nohup` is known by its traces. */
function isUnderNohup(own: Map<number, string>): boolean {
  const writeOnlyInput = (readDescriptorFlags(process.pid, 0) & 3) === constants.O_WRONLY;
  return (
    basename(process.env._ ?? '') === 'nohup' ||
    basename(own.get(1) ?? '') === 'nohup.out' ||
    (own.get(0) === '/dev/null' && writeOnlyInput) ||
    readSignals(process.ppid)?.ignored(os.signals.SIGHUP) === true
  );
}

/**
 * A script's commands ignore what its shell ignores. That does not hold for other parents, nor for a shell with job
 * control, which is known by its ignoring SIGTTOU. bash also ignores SIGQUIT for itself alone, and passes it on only
 * in a background script, where SIGINT is ignored too.
 */
function ignoredByScript(): number[] {
  const { SIGCHLD, SIGINT, SIGQUIT, SIGTTOU } = os.signals;
  const signals = readSignals(process.ppid);
  if (!signals || signals.ignored(SIGTTOU) || !SHELL.test(readExecutable(process.ppid) ?? '')) return [];
  // The starter would lose its children's statuses while it ignored SIGCHLD.
  const numbers = Array.from({ length: LAST_STANDARD_SIGNAL }, (_, index) => index + 1).filter(
    (each) => each !== SIGCHLD,
  );
  return numbers.filter((number) => signals.ignored(number) && (number !== SIGQUIT || signals.ignored(SIGINT)));
}

/** Call this before anything opens a file or a socket. */
export function takeInheritance(): Inheritance {
  const own = readDescriptors(process.pid);
  const descriptors = findInherited(own);
  // Only the job is to have them. A server that held a caller's pipe or lock would hold it for good.
  for (const fd of descriptors) closeOnExec(fd);
  // Node raises the soft limit to the hard one. The parent most likely still has the limit that it passed on.
  const parentLimit = readOpenFilesLimit(process.ppid);
  const ignoresHangup = isUnderNohup(own);
  return {
    descriptors,
    environment: readOwnWords('environ').filter(
      (entry) => !/^SCANSION_(TOKEN|TDP|LAUNCH|INVITATION)=/.test(entry.toString('latin1')),
    ),
    ignoresHangup,
    ignoredSignals: [...ignoredByScript(), ...(ignoresHangup ? [os.signals.SIGHUP] : [])],
    openFilesLimit: parentLimit?.hard === readOpenFilesLimit(process.pid)?.hard ? parentLimit : undefined,
  };
}

/** Changes one variable of the job's environment. One that is not set reads as empty. */
export function changeVariable(inheritance: Inheritance, name: string, change: (old: string) => string): void {
  const isIt = (entry: Buffer) => entry.toString('latin1', 0, name.length + 1) === `${name}=`;
  const { environment } = inheritance;
  const at = environment.findIndex(isIt);
  const oldBytes = environment[at]?.subarray(name.length + 1) ?? Buffer.alloc(0);
  const [old, value] = [oldBytes.toString(), change(oldBytes.toString())];
  // Where the old value is kept, so are its bytes, which need not be UTF-8.
  const keptAt = value.indexOf(old);
  const parts = keptAt < 0 ? [value] : [value.slice(0, keptAt), oldBytes, value.slice(keptAt + old.length)];
  const entry = Buffer.concat([`${name}=`, ...parts].map((part) => Buffer.from(part)));
  inheritance.environment = at < 0 ? [...environment, entry] : environment.map((each) => (isIt(each) ? entry : each));
}

/** How a process of the job is launched, apart from its program. */
export function launchSettingsOf({ environment, descriptors, ignoredSignals }: Inheritance) {
  return {
    environment,
    descriptors: new Map(descriptors.map((fd) => [fd, fd])),
    ignoredSignals,
  };
}
