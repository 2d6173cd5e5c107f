// A shell that waits on a pipe which only the starter holds, and so learns of the starter's end, however that comes.
import { closeSync, openSync } from 'node:fs';
import type { Family } from './family.ts';
import { openPipe } from './libc.ts';

/**
 * The script reads the pipe as its standard input, and has `fds` from 3 on. `variables` are `NAME=value`.
 * Answers with the starter's end of the pipe, or throws.
 */
export function startStandby(
  family: Family,
  script: string,
  words: string[],
  fds: number[],
  variables: string[] = [],
): number {
  const { readFd, writeFd } = openPipe();
  const nowhere = openSync('/dev/null', 'w');
  // The copies are made in this order, and each must be made before its source is replaced.
  const descriptors = new Map([[0, readFd], ...fds.map((fd, at) => [3 + at, fd] as const), [1, nowhere], [2, nowhere]]);
  try {
    family.startHelper({
      path: Buffer.from('/bin/sh'),
      argv: ['sh', '-c', script, 'scansion-watchdog', ...words].map((word) => Buffer.from(word)),
      environment: [`PATH=/usr/bin:/bin:${process.env.PATH}`, ...variables].map((entry) => Buffer.from(entry)),
      descriptors,
      ownSession: true,
    });
    return writeFd;
  } catch (error) {
    closeSync(writeFd);
    throw error;
  } finally {
    closeSync(readFd);
    closeSync(nowhere);
  }
}
