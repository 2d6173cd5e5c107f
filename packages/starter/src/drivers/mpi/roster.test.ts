import { expect, test } from 'vitest';
import { type Rank, Roster } from './roster.ts';

const rankOf = (rank: number, pid: number, startedSeconds: number, isRunning: boolean): Rank => ({
  rank,
  pid,
  program: 'app',
  startedSeconds,
  elapsedSeconds: 1,
  isRunning,
  watched: undefined,
});

function pidsAfter(...ranks: Rank[]): number[] {
  const roster = new Roster();
  for (const rank of ranks) roster.admit(rank);
  return roster.members.map(({ pid }) => pid);
}

test('a run that ended between two looks is kept whole', () => {
  expect(pidsAfter(rankOf(0, 10, 0, false), rankOf(1, 11, 0.1, false))).toEqual([10, 11]);
});

test('a larger run replaces a smaller one, whichever rank shows first', () => {
  expect(pidsAfter(rankOf(0, 10, 0, false), rankOf(1, 21, 5, true), rankOf(0, 20, 5, true))).toEqual([21, 20]);
});

test('a run beside another does not replace it', () => {
  expect(pidsAfter(rankOf(0, 10, 0, true), rankOf(0, 20, 0.5, true))).toEqual([10]);
});
