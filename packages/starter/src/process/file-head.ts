import { closeSync, openSync, readSync, statSync } from 'node:fs';

/** Undefined for anything but a plain file that we may read. Reading a pipe or a device could take the job's input. */
export function readHead(path: string | Buffer, mostBytes: number): Buffer | undefined {
  let fd: number | undefined;
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    fd = openSync(path, 'r');
    const head = Buffer.allocUnsafe(mostBytes);
    return head.subarray(0, readSync(fd, head, 0, mostBytes, 0));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
