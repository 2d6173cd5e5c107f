// The names that a runtime has published for the code that it compiled, in the file that Linux's profilers agree on.

import { statSync } from 'node:fs';
import { readStatusNumber } from '@scansion/procfs';
import { readHead } from '../process/file-head.ts';

const MOST_BYTES = 16 * 1024 * 1024;

/** Throws if there is none. Anyone may write in /tmp, so the file must be the process's user's. */
export function readPerfMap(pid: number): ((address: number) => string | undefined) | undefined {
  const path = `/proc/${pid}/root/tmp/perf-${pid}.map`;
  if (statSync(path).uid !== readStatusNumber(pid, 'Uid')) return undefined;
  const lines =
    readHead(path, MOST_BYTES)
      ?.toString()
      .matchAll(/^(?:0x)?([\da-f]+) (?:0x)?([\da-f]+) (.+)/gm) ?? [];
  const ranges = Array.from(lines, ([, start, size, name]) => ({
    start: Number(`0x${start}`),
    size: Number(`0x${size}`),
    name,
  }));
  // Code moves, so the latest line for an address stands.
  return (address) => ranges.findLast(({ start, size }) => address >= start && address < start + size)?.name;
}
