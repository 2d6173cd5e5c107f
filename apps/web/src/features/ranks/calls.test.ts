import type { RankRow } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { callsOf, partsOf } from './calls.ts';

const rank = (calls: RankRow['calls']): RankRow => ({
  rank: 0,
  pid: 1,
  program: 'a',
  cpus: '',
  elapsedSeconds: 8,
  calls,
});
const reduce = { name: 'MPI_Allreduce', kind: 'collective', count: 3, seconds: 4, bytes: 24 } as const;
const send = { name: 'MPI_Send', kind: 'pointToPoint', count: 1, seconds: 2, bytes: 100 } as const;

test('a rank’s time is split by the kind of call, and is unknown without the probe', () => {
  expect(partsOf(rank([reduce, send]))).toEqual({ useful: 0.25, pointToPoint: 0.25, wait: 0, collective: 0.5 });
  expect(partsOf(rank(null))).toBeNull();
});

test('calls add up over the ranks that are measured', () => {
  expect(callsOf([rank([send, reduce]), rank([reduce]), rank(null)])).toEqual([
    { ...reduce, count: 6, seconds: 8, bytes: 48, share: 0.5 },
    { ...send, share: 0.125 },
  ]);
});
