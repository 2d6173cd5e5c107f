// The flags to give Slurm next time. docs/clusters.md states the margins for users.
import type { SlurmAdvice } from './answers/slurm.ts';
import { formatSeconds } from './units.ts';

const MiB = 2 ** 20;
const MARGIN = { memory: 1.2, time: 1.25 };
/** A run that was cut short shows only that its limit was too low. */
const AFTER_RUNNING_OUT = 2;
/** Slurm's clock starts a little before the starter's. */
const NEAR_LIMIT_SECONDS = 5;
/** Less than this is only the start of the script. */
const EARLIER_WORK_SECONDS = 30;

interface Needs {
  wallSeconds: number;
  exitCode: number | null;
  outOfMemory: boolean;
  limitSeconds: number | null;
  earlierSeconds: number;
  /** On the node that had most, and on the one that needed most. Zero is unknown. */
  givenBytes: number;
  neededBytes: number;
  coresPerTask: number;
}

/** Up to the next of about eight steps in each doubling, so that like runs get the same figure. */
function roundBytes(bytes: number): number {
  const step = Math.max(16 * MiB, 2 ** (Math.floor(Math.log2(bytes)) - 3));
  return Math.ceil(bytes / step) * step;
}

/** Slurm takes only whole numbers. */
function memoryFlag(bytes: number): string {
  const mebibytes = bytes / MiB;
  return mebibytes % 1024 === 0 ? `${mebibytes / 1024}G` : `${mebibytes}M`;
}

function timeFlag(seconds: number): string {
  const minutes = seconds / 60;
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  const clock = [hours, minutes % 60, 0].map((part) => String(part).padStart(2, '0')).join(':');
  return days > 0 ? `${days}-${clock}` : clock;
}

export function adviseSlurm(needs: Needs): SlurmAdvice | null {
  const { exitCode, outOfMemory, limitSeconds, earlierSeconds } = needs;
  const usedSeconds = earlierSeconds + needs.wallSeconds;
  if (exitCode === null || needs.coresPerTask === 0) return null;
  const ranOutOfTime = exitCode !== 0 && limitSeconds !== null && usedSeconds >= limitSeconds - NEAR_LIMIT_SECONDS;
  if (exitCode !== 0 && !ranOutOfTime && !outOfMemory) return null;

  const memoryBytes = roundBytes(
    outOfMemory ? AFTER_RUNNING_OUT * Math.max(needs.givenBytes, needs.neededBytes) : MARGIN.memory * needs.neededBytes,
  );
  // How long a run that died of memory would have taken is not known.
  const wantedSeconds = ranOutOfTime
    ? AFTER_RUNNING_OUT * limitSeconds
    : Math.max(MARGIN.time * usedSeconds + NEAR_LIMIT_SECONDS, (outOfMemory && limitSeconds) || 0);
  const seconds = 60 * Math.ceil(wantedSeconds / 60);
  const cpusPerTask = Math.ceil(needs.coresPerTask);
  const notes = [
    outOfMemory && 'It ran out of memory, so --mem is doubled.',
    ranOutOfTime && 'It ran out of time, so --time is doubled.',
    earlierSeconds >= EARLIER_WORK_SECONDS &&
      `--time covers the ${formatSeconds(earlierSeconds)} that the script ran before this; the other two do not.`,
  ];
  const flags = `--mem=${memoryFlag(memoryBytes)} --cpus-per-task=${cpusPerTask} --time=${timeFlag(seconds)}`;
  return { memoryBytes, cpusPerTask, seconds, flags, note: notes.filter(Boolean).join(' ') || null };
}
