import { closeSync, openSync, readdirSync, readlinkSync, readSync } from 'node:fs';

const scratch = Buffer.allocUnsafeSlow(64 * 1024);

// Any file under /proc may vanish or be closed to us at any moment, so each reader answers undefined for that.

/** Reads a file that the kernel gives in one piece, up to 64 KiB, in three system calls. */
export function readSmall(path: string): string | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, 'r');
    return scratch.toString('utf8', 0, readSync(fd, scratch, 0, scratch.length, null));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** The kernel writes such a file afresh for each read from its start. */
export function readFromStart(fd: number): string | undefined {
  try {
    return scratch.toString('utf8', 0, readSync(fd, scratch, 0, scratch.length, 0));
  } catch {
    return undefined;
  }
}

/** From a process's memory, which neither stops nor signals it. Undefined if we may not trace it. */
export function readBytes(threadId: number, address: bigint, length: number): Buffer | undefined {
  const bytes = Buffer.alloc(length);
  if (length === 0) return bytes;
  const fd = attempt(() => openSync(`/proc/${threadId}/mem`, 'r'));
  if (fd === undefined) return undefined;
  const count = attempt(() => readSync(fd, bytes, 0, length, address));
  closeSync(fd);
  return count === length ? bytes : undefined;
}

/** Undefined if the read throws. */
export function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function listNumbers(directory: string): number[] {
  return attempt(() => readdirSync(directory).map(Number)) ?? [];
}

export function readLink(path: string): string | undefined {
  return attempt(() => readlinkSync(path));
}

/** The text after `Key:` in a file such as `status`. */
export function field(text: string, key: string): string | undefined {
  const label = `${key}:`;
  const start = text.startsWith(label) ? 0 : text.indexOf(`\n${label}`) + 1;
  if (!text.startsWith(label, start)) return undefined;
  const end = text.indexOf('\n', start);
  return text.slice(start + label.length, end < 0 ? undefined : end).trim();
}

/** The whole number that a text starts with, unless it is no count that the kernel could have written. */
export function countOf(text: string | undefined): number | undefined {
  const count = Number.parseInt(text ?? '', 10);
  return count >= 0 && count <= 2 ** 64 ? count : undefined;
}

/** Of a line of counters. One that is no count is 0. */
export const countsOf = (line: string) =>
  line
    .trim()
    .split(/ +/)
    .map((word) => countOf(word) ?? 0);

/** A field that the kernel gives in kB, as bytes. */
export function bytesField(text: string, key: string): number | undefined {
  const count = countOf(field(text, key));
  return count === undefined ? undefined : count * 1024;
}
