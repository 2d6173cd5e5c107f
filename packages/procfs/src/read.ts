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

/** A field that the kernel gives in kB, as bytes. */
export function bytesField(text: string, key: string): number | undefined {
  const value = field(text, key);
  return value === undefined ? undefined : Number.parseInt(value, 10) * 1024;
}
