// Starts processes with posix_spawn. Node's own spawn drops descriptors and loses some exit statuses.
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { constants as os } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { canListChildren, readChildren, readThreadIds } from '@scansion/procfs';
import { CannotRun, type Executable } from './command.ts';
import {
  closeOnExec,
  describeErrno,
  ignoreSignalBriefly,
  keepOnExec,
  makeFifo,
  posixSpawn,
  replaceProgram,
  resetSignal,
  setSignalMask,
} from './libc.ts';

const [SET_DEFAULTS, SET_MASK, SET_SESSION] = [4, 8, 0x80];
/** Room for each of libc's opaque structures. */
const STRUCT_BYTES = 512;
const LAST_SIGNAL = 64;
const NUL = Buffer.alloc(1);

export interface Launch extends Executable {
  environment: Buffer[];
  /** For each descriptor that the child is to have, the starter's own. 0, 1 and 2 are shared unless given here. */
  descriptors: Map<number, number>;
  ignoredSignals?: number[];
  blocksSignals?: boolean;
  /** Whether it leaves our session, and so the reach of the terminal's signals. */
  ownSession?: boolean;
  /** The starter's descriptors that it must not keep even while it is held. */
  closes?: number[];
}

export interface Held {
  pid: number;
  /** Settles once the program runs. */
  release(): Promise<void>;
}

/** An array of C strings in one buffer: the pointers, then the text. */
function stringArray(words: Buffer[]): Buffer {
  let offset = (words.length + 1) * 8;
  const block = Buffer.alloc(words.reduce((bytes, word) => bytes + word.length + 1, offset + STRUCT_BYTES));
  const base = posixSpawn.addressOf(block);
  words.forEach((word, index) => {
    block.writeBigUInt64LE(base + BigInt(offset), index * 8);
    offset += word.copy(block, offset) + 1;
  });
  return block;
}

function signalSet(members: (signal: number) => boolean): Buffer {
  const set = Buffer.alloc(128);
  for (let bit = 0; bit < LAST_SIGNAL; bit++)
    if (members(bit + 1)) set[bit >> 3] = (set[bit >> 3] ?? 0) | (1 << (bit & 7));
  return set;
}

/**
 * Takes on what the child can get only by inheriting it, and answers with the way to undo that: the ignored signals,
 * and the descriptors that keep their numbers. Node marks even the standard streams close-on-exec. Copying one onto
 * itself in the child takes the mark off only from glibc 2.29, and is refused above the limit on open files.
 */
function share({ descriptors, ignoredSignals = [] }: Launch): () => void {
  const extra = [...descriptors].flatMap(([theirs, ours]) => (theirs === ours && ours > 2 ? ours : []));
  for (const fd of [0, 1, 2, ...extra]) keepOnExec(fd);
  const restorers = ignoredSignals.map(ignoreSignalBriefly);
  return () => {
    for (const fd of extra) closeOnExec(fd);
    for (const restore of restorers.toReversed()) restore();
  };
}

function failure({ path }: Launch, errno: number): CannotRun {
  if (errno !== os.errno.ENOENT) return new CannotRun(126, `${path}: cannot run: ${describeErrno(errno)}.`);
  return new CannotRun(127, `${path}: its interpreter was not found. Check its #! line, and for CRLF endings.`);
}

function prepare(launch: Launch, gate?: string) {
  const [pid, actions, attributes] = [
    Buffer.alloc(STRUCT_BYTES),
    Buffer.alloc(STRUCT_BYTES),
    Buffer.alloc(STRUCT_BYTES),
  ];
  posixSpawn.initActions(actions);
  for (const [theirs, ours] of launch.descriptors) if (ours !== theirs) posixSpawn.addDup(actions, ours, theirs);
  for (const fd of launch.closes ?? []) posixSpawn.addClose(actions, fd);
  if (gate) {
    let spare = 3;
    while (launch.descriptors.has(spare)) spare++;
    posixSpawn.addOpen(actions, spare, gate, constants.O_RDONLY, 0);
    posixSpawn.addClose(actions, spare);
  }
  const [defaults, mask] = [
    signalSet((signal) => !launch.ignoredSignals?.includes(signal)),
    signalSet(() => launch.blocksSignals === true),
  ];
  posixSpawn.initAttributes(attributes);
  posixSpawn.setDefaults(attributes, defaults);
  posixSpawn.setMask(attributes, mask);
  posixSpawn.setFlags(attributes, SET_DEFAULTS | SET_MASK | (launch.ownSession ? SET_SESSION : 0));
  const path = Buffer.concat([launch.path, NUL]);
  const args = [pid, path, actions, attributes, stringArray(launch.argv), stringArray(launch.environment)] as const;
  const finish = (errno: number) => {
    posixSpawn.destroyActions(args[2]);
    if (errno !== 0) throw failure(launch, errno);
    return pid.readInt32LE();
  };
  return { args, finish };
}

export function launchRunning(launch: Launch): number {
  const { args, finish } = prepare(launch);
  const unshare = share(launch);
  const errno = posixSpawn.call(...args);
  unshare();
  return finish(errno);
}

/** The starter becomes the program. Only descriptors that keep their numbers are passed on. */
export function launchInPlace(launch: Launch): never {
  share(launch);
  for (let signal = 1; signal <= LAST_SIGNAL; signal++) {
    if (!launch.ignoredSignals?.includes(signal)) resetSignal(signal);
  }
  setSignalMask(signalSet(() => false));
  const path = Buffer.concat([launch.path, NUL]);
  throw failure(launch, replaceProgram(path, stringArray(launch.argv), stringArray(launch.environment)));
}

/** Orphans go to the main thread, so the children of the others are the ones launched there. */
function childrenOfWorkerThreads(): number[] {
  const threads = readThreadIds(process.pid).filter((threadId) => threadId !== process.pid);
  return threads.flatMap((threadId) => readChildren(process.pid, threadId));
}

/**
 * Creates the process, but holds it before its program's first instruction: it waits to open a FIFO at `gate`.
 * posix_spawn does not return until then, so it runs on a worker thread. Launch one at a time.
 * Where it cannot be held, it runs at once.
 */
export async function launchHeld(launch: Launch, gate: string | undefined): Promise<Held> {
  if (!gate || !canListChildren() || !makeFifo(gate)) return { pid: launchRunning(launch), release: async () => {} };
  const before = new Set(childrenOfWorkerThreads());
  const { args, finish } = prepare(launch, gate);
  const unshare = share(launch);
  const started: Promise<number> = promisify(posixSpawn.call.async)(...args).then(finish);
  const release = async () => {
    const fd = openSync(gate, 'r+');
    await started.finally(() => {
      closeSync(fd);
      rmSync(gate, { force: true });
    });
  };
  try {
    for (;;) {
      const ended = await Promise.race([started, delay(1)]);
      const pid = ended ?? childrenOfWorkerThreads().find((child) => !before.has(child));
      if (pid !== undefined) return { pid, release };
    }
  } finally {
    unshare();
  }
}
