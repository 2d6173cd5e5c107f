// The micro benchmarks. Each uses one thread, so a score is that of one core.
import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';

const MiB = 2 ** 20;
const MEASURE_MS = 300;
const LEAST_SLICES = 3;

/** Repeats a slice of work, which returns its size. The fastest is the one that was compiled, and least disturbed. */
function bestRate(slice: () => number): number {
  let best = 0;
  const endAt = performance.now() + MEASURE_MS;
  for (let slices = 0; slices < LEAST_SLICES || performance.now() < endAt; slices++) {
    const startedAt = performance.now();
    const size = slice();
    best = Math.max(best, (1000 * size) / (performance.now() - startedAt));
  }
  return best;
}

/** Multiplies matrices of doubles that fit in the cache. */
export function measureFloat(): number {
  const side = 96;
  const matrix = () => Float64Array.from({ length: side * side }, Math.random);
  const [left, right, product] = [matrix(), matrix(), matrix()];
  return bestRate(() => {
    for (let row = 0; row < side * side; row += side) {
      for (let column = 0; column < side; column++) {
        let sum = 0;
        for (let at = 0; at < side; at++) sum += (left[row + at] as number) * (right[column * side + at] as number);
        product[row + column] = sum;
      }
    }
    return 2 * side ** 3;
  });
}

/** Counts xorshift numbers into a table: three shifts, three xors, a mask and an addition for each. */
export function measureInteger(): number {
  const steps = 500_000;
  const table = new Int32Array(4096);
  return bestRate(() => {
    let state = (table[0] as number) | 1;
    for (let step = 0; step < steps; step++) {
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      table[state & 4095] = (table[state & 4095] as number) + 1;
    }
    return 8 * steps;
  });
}

/** Copies between buffers that are larger than most caches, and counts the bytes read and written. */
export function measureMemory(): number {
  const [from, to] = [Buffer.alloc(64 * MiB, 1), Buffer.alloc(64 * MiB, 2)];
  return bestRate(() => 2 * from.copy(to));
}

/** Writes up to 64 MiB that cannot be compressed, and waits for the disk after each piece. */
export function measureDisk(directory: string): number {
  const piece = randomBytes(4 * MiB);
  const path = join(directory, `disk-benchmark-${randomBytes(6).toString('hex')}`);
  const fd = openSync(path, 'wx', 0o600);
  try {
    // With no name, the file is gone however this process ends.
    rmSync(path);
    const startedAt = performance.now();
    let bytes = 0;
    while (bytes < 64 * MiB && performance.now() - startedAt < MEASURE_MS) {
      bytes += writeSync(fd, piece);
      fsyncSync(fd);
    }
    return (1000 * bytes) / (performance.now() - startedAt);
  } finally {
    closeSync(fd);
  }
}
