// `--log`: the job writes to pipes, and the starter passes every byte on and keeps a copy as text.
import { closeSync, fstatSync, openSync, write, writeSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Family } from './family.ts';
import { hasWriter, makeBlocking, openPipe } from './libc.ts';
import { startStandby } from './standby.ts';

/** How long the job's end waits for a process that it left holding the pipe. */
const DRAIN_MS = 500;

async function writeAll(fd: number, bytes: Uint8Array): Promise<void> {
  for (let offset = 0; offset < bytes.length; ) {
    try {
      offset += (await promisify(write)(fd, bytes, offset)).bytesWritten;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      await delay(5);
    }
  }
}

/** If the starter is killed, a `cat` takes over, or the job would die at its next write. Answers with the way to dismiss it. */
function standBy(family: Family, readFd: number, targetFd: number): () => void {
  let lifeline: number | undefined;
  try {
    // Opened apart, since our own end is non-blocking.
    const ownFd = openSync(`/proc/self/fd/${readFd}`, 'r');
    try {
      lifeline = startStandby(family, 'read -r dismissal || exec cat <&3 >&4', [], [ownFd, targetFd]);
    } finally {
      closeSync(ownFd);
    }
  } catch {
    // With no shell, all still works for as long as the starter lives.
  }
  return () => {
    const fd = lifeline;
    lifeline = undefined;
    try {
      if (fd !== undefined) writeSync(fd, '\n');
    } catch {
      // It has been killed.
    }
  };
}

function relay(family: Family, targetFd: number, keep: (text: string) => void) {
  const { readFd, writeFd } = openPipe();
  const dismiss = standBy(family, readFd, targetFd);
  const decoder = new StringDecoder();
  const buffer = Buffer.alloc(64 * 1024);
  let writing = Promise.resolve();
  let leaving = false;
  let fault: Error | undefined;
  // Reading stops until a piece is written, so a slow reader holds the job back just as it would without us.
  const callback = (length: number) => {
    keep(decoder.write(buffer.subarray(0, length)));
    writing = writeAll(targetFd, buffer.subarray(0, length)).then(
      () => void (leaving || socket.resume()),
      // Closing our end gives the job the SIGPIPE that it would have had.
      (error) => {
        if (error.code !== 'EPIPE') fault = error;
        socket.destroy();
      },
    );
    return false;
  };
  const options = { fd: readFd, readable: true, writable: false, onread: { buffer, callback } };
  const socket = new Socket(options as SocketConstructorOpts).on('error', () => socket.destroy());
  socket.on('close', dismiss);
  const closed = new Promise((resolve) => socket.on('close', resolve).on('end', resolve));

  async function drain(impatient: Promise<void>): Promise<Error | undefined> {
    const givenUp = impatient.then(() => delay(DRAIN_MS));
    await Promise.race([closed, delay(DRAIN_MS)]);
    // With no writer left, all that remains is the job's own, and is passed on however slow its reader is.
    if (!socket.destroyed && !hasWriter(readFd)) await Promise.race([closed, givenUp]);
    leaving = true;
    socket.pause();
    await Promise.race([writing, givenUp]);
    if (!socket.destroyed && !socket.readableEnded) {
      // Whoever still writes must not die of our leaving.
      makeBlocking(readFd);
      family.startCat(readFd, targetFd);
    }
    dismiss();
    return fault;
  }
  return { writeFd, drain };
}

/** With `merges`, both of the job's streams are passed on to our standard output. */
export function captureOutput(family: Family, keep: (text: string) => void, merges = false) {
  const [out, err] = [fstatSync(1), fstatSync(2)];
  const first = relay(family, 1, keep);
  // Two pipes into one terminal or file would shuffle the order of the job's lines.
  const second = merges || (out.dev === err.dev && out.ino === err.ino) ? first : relay(family, 2, keep);
  const relays = [...new Set([first, second])];
  return {
    streams: new Map([
      [1, first.writeFd],
      [2, second.writeFd],
    ]),
    /** `impatient` settles once someone has asked the job to end. Returns the error that lost output, if any. */
    async drain(impatient: Promise<void>): Promise<Error | undefined> {
      for (const { writeFd } of relays) closeSync(writeFd);
      return (await Promise.all(relays.map(({ drain }) => drain(impatient)))).find(Boolean);
    },
  };
}
