// Reads the file in which the probe counts one rank's calls. packages/mpi-probe/src/counters.h has the layout.
import { readFileSync } from 'node:fs';
import { attempt } from '@scansion/procfs';
import type { RankRow } from '@scansion/protocol';

const [HEADER_BYTES, CALL_BYTES] = [128, 64];
const KINDS = ['pointToPoint', 'wait', 'collective'] as const;
const INSIDE_BITS = 10;

export type Call = NonNullable<RankRow['calls']>[number];

export interface Counters {
  pid: number;
  program: string;
  rank: number;
  /** How many the whole run has, on all hosts. */
  ranks: number;
  /** If the program's MPI is not the probe's. Nothing is counted then, and the rank is not known. */
  misfit: { builtFor: string; library: string } | undefined;
  /** On the clock of `monotonicSeconds`. */
  startedSeconds: number;
  elapsedSeconds: number;
  isFinalised: boolean;
  /** Those that it has made or is in, with the time of unfinished ones so far. */
  calls: Call[];
}

/** CLOCK_MONOTONIC, which the probe reads too. */
export const monotonicSeconds = () => Number(process.hrtime.bigint()) / 1e9;

function textAt(file: Buffer, offset: number, room: number): string {
  const [text = ''] = file.toString('utf8', offset, offset + room).split('\0');
  return text;
}

function readCalls(file: Buffer, nowNs: bigint): Call[] {
  const calls: Call[] = [];
  for (let offset = HEADER_BYTES; offset < file.length; offset += CALL_BYTES) {
    const time = file.readBigUInt64LE(offset);
    const kind = KINDS[file.readUInt32LE(offset + 24)];
    if (time === 0n || !kind) continue;
    const inside = BigInt.asUintN(INSIDE_BITS, time);
    const spentNs = BigInt.asIntN(64 - INSIDE_BITS, (time >> BigInt(INSIDE_BITS)) + inside * nowNs);
    calls.push({
      name: textAt(file, offset + 28, 36),
      kind,
      count: Number(file.readBigUInt64LE(offset + 8)),
      seconds: Math.max(0, Number(spentNs) / 1e9),
      bytes: Number(file.readBigUInt64LE(offset + 16)),
    });
  }
  return calls;
}

const isWhole = (file: Buffer) =>
  file.length >= HEADER_BYTES && file.length === HEADER_BYTES + file.readUInt16LE(22) * CALL_BYTES;

/** Undefined if the file is gone, or not yet written. */
export function readCounters(path: string): Counters | undefined {
  const file = attempt(() => readFileSync(path));
  if (!file || !isWhole(file)) return undefined;
  const [startedNs, endedNs] = [file.readBigUInt64LE(0), file.readBigUInt64LE(8)];
  // The clock is read after the file, so that no call in it began later.
  const nowNs = endedNs || process.hrtime.bigint();
  return {
    pid: file.readInt32LE(16),
    program: textAt(file, 32, 16),
    rank: file.readUInt32LE(24),
    ranks: file.readUInt32LE(28),
    misfit: file.readUInt16LE(20) ? undefined : { builtFor: textAt(file, 48, 16), library: textAt(file, 64, 64) },
    startedSeconds: Number(startedNs) / 1e9,
    elapsedSeconds: Math.max(0, Number(nowNs - startedNs) / 1e9),
    isFinalised: endedNs !== 0n,
    calls: readCalls(file, nowNs),
  };
}
