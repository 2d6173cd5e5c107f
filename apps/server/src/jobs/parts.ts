// What a job that is spread over tasks, steps and hosts has beyond any one of its starters.
import {
  formatCount,
  type Job,
  LIMITS,
  type OnHost,
  peakMemoryOf,
  type RunOutcome,
  type Task,
} from '@scansion/protocol';
import type { Starter } from '../store/records.ts';
import { allocationReaderOf } from './launcher-hooks.ts';
import { missingStarters } from './outcome.ts';

/** Starters report at different moments, so one that is missing is not told of at once. */
const PATIENCE_SECONDS = { alone: 1, several: 4 };

/** Null for a starter of the job's own command. */
export const joinedStepOf = ({ identity }: Starter) =>
  identity.guestOf ? (allocationReaderOf(identity)?.stepOf(identity) ?? '') : null;

/** The one that speaks for the job: that of its command, or of its first task. */
export function leadOf(starters: readonly Starter[]): Starter | undefined {
  return starters.find(({ identity }) => !identity.guestOf && !identity.task?.index) ?? starters[0];
}

export function rowsOf<Row>(
  starters: readonly Starter[],
  list: (starter: Starter) => Row[] | undefined,
): OnHost<Row>[] {
  return starters.flatMap((starter) => {
    const rows = (list(starter) ?? []) as OnHost<Row>[];
    return starters.length === 1 ? rows : rows.map((row) => ({ ...row, host: starter.identity.host }));
  });
}

/** Of the latest MPI run, whose ranks take the place of those of an earlier step. */
export function ranksOf(starters: readonly Starter[]): Job['ranks'] {
  const rows = rowsOf(starters, ({ status }) => status.ranks);
  const size = rows.findLast(({ worldSize }) => worldSize)?.worldSize ?? Infinity;
  const latest = starters.length === 1 ? rows : [...new Map(rows.map((row) => [row.rank, row])).values()];
  return latest.filter(({ rank }) => rank < size).sort((a, b) => a.rank - b.rank);
}

export function tasksOf(starters: readonly Starter[]): Task[] {
  return starters
    .flatMap(({ identity: { task, host }, end }) =>
      task ? { index: task.index, host, exitCode: end?.exitCode ?? null } : [],
    )
    .sort((a, b) => a.index - b.index);
}

export function peakOf(starters: readonly Starter[]): number | null {
  return peakMemoryOf(
    starters.map((starter) => ({
      joinedStep: joinedStepOf(starter),
      peakMemoryBytes: starter.status.totals?.peakMemoryBytes ?? null,
    })),
  );
}

/** What the job used of the allocation that it ran in, if any. */
export function allocationFieldsOf(starters: readonly Starter[], run: RunOutcome): Partial<Job> | undefined {
  const lead = leadOf(starters);
  const reader = allocationReaderOf(lead?.identity);
  if (!lead || !reader) return undefined;
  const leadFirst = [lead, ...starters.filter((starter) => starter !== lead)];
  return reader.describe(leadFirst, missingStarters(starters) > 0 ? { ...run, exitCode: null } : run);
}

/** Says which parts of the job the figures leave out. */
export function gapsOf(starters: readonly Starter[], ranks: Job['ranks'], wallSeconds: number): string[] {
  const own = starters.find(({ identity }) => !identity.guestOf)?.identity;
  const [task, reader] = [own?.task, allocationReaderOf(own)];
  if (!task && !reader && ranks.length === 0) return [];
  const patienceSeconds = PATIENCE_SECONDS[task || reader ? 'several' : 'alone'];
  const isSettled = (seconds: number) => seconds > patienceSeconds || starters.every(({ end }) => end);
  const missing = missingStarters(starters);
  if (task && missing > 0 && isSettled(wallSeconds)) {
    const fix = 'Each must run under scansion run, and reach this server.';
    return [`The figures cover ${task.count - missing} of ${formatCount(task.count, 'task')}. ${fix}`];
  }
  const gap = isSettled(wallSeconds) && reader?.gapIn(starters);
  if (gap) return [gap];
  const { worldSize = 0, elapsedSeconds = 0 } = ranks.find((row) => row.worldSize) ?? {};
  if (ranks.length >= worldSize || !isSettled(elapsedSeconds)) return [];
  const cause = starters.some(({ status }) => status.ranks?.length === LIMITS.ranks)
    ? 'that is the most for one starter.'
    : 'the others run on other hosts, or outside this job. To measure them all, give each a starter: mpirun scansion run -- …';
  return [`The figures cover ${ranks.length} of ${worldSize} MPI ranks: ${cause}`];
}
