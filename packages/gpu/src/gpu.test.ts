import { expect, test } from 'vitest';
import { cardsNamed, grantIn } from './grants.ts';
import { Owners } from './owners.ts';

const CARDS = [0, 1, 2].map((index) => ({ index, uuid: `GPU-${index}abc-def` }));

test.for([
  [{}, [], false],
  [{ CUDA_VISIBLE_DEVICES: '2, 0' }, [2, 0], false],
  [{ CUDA_VISIBLE_DEVICES: '1,-1,0' }, [1], false],
  [{ CUDA_VISIBLE_DEVICES: 'NoDevFiles' }, [], false],
  [{ CUDA_VISIBLE_DEVICES: '0', SLURM_JOB_GPUS: '2' }, [0], true],
  [{ CUDA_VISIBLE_DEVICES: '10000', _CONDOR_AssignedGPUs: '10000' }, [], true],
  [{ _CONDOR_AssignedGPUs: 'GPU-1abc,GPU-2abc' }, [1, 2], true],
  [{ _CONDOR_AssignedGPUs: 'CUDA1' }, [1], true],
  [{ CUDA_VISIBLE_DEVICES: '0,1', SCANSION_GPUS: 'none' }, [], true],
])('%j grants the cards %j', ([variables, indices, isReserved]) => {
  const grant = grantIn((name) => variables[name] ?? '');
  expect([cardsNamed(grant.names, CARDS).map(({ index }) => index), grant.isReserved]).toEqual([indices, isReserved]);
});

const cardWith = (...pids) => ({ processes: pids.map((pid) => ({ pid })) });
const inContainer = (clients) =>
  new Owners({ isHostNamespace: false, opened: (pid) => (clients.includes(pid) ? 'cuda' : 'nothing') });

test("a host's pid that happens to be one of the job's in its container is not the job's", () => {
  const owners = inContainer([]);
  owners.update([cardWith(7)], [{ pid: 7 }], []);
  expect(owners.ownerOf(7)).toBe('other');
});

test("a process that was on a card before the job opened CUDA stays another's", () => {
  const clients = [];
  const owners = inContainer(clients);
  owners.update([cardWith(9000), cardWith()], [{ pid: 7 }], []);
  clients.push(7);
  owners.update([cardWith(9000), cardWith(9001)], [{ pid: 7 }], []);
  expect([owners.ownerOf(9000), owners.ownerOf(9001), [...owners.pids]]).toEqual(['other', 'job', [7]]);
});

test('of two new processes for one of the job, neither is guessed, unless one is on its own card', () => {
  const cards = [cardWith(9000), cardWith(9001)];
  const [free, granted] = [inContainer([7]), inContainer([7])];
  free.update(cards, [{ pid: 7 }], []);
  granted.update(cards, [{ pid: 7 }], [cards[1]]);
  expect([free, granted].map((owners) => [owners.ownerOf(9000), owners.ownerOf(9001)])).toEqual([
    ['unknown', 'unknown'],
    ['other', 'job'],
  ]);
});

test("ranks are matched, and neither their launcher nor their forks take a later stranger for the job's", () => {
  const owners = inContainer([7, 8, 9, 10]);
  const ranks = [8, 9].map((pid) => ({ pid, parentPid: 7 }));
  const processes = [{ pid: 7, parentPid: 1 }, ...ranks, { pid: 10, parentPid: 8, forkedOnly: true }];
  owners.update([cardWith(9000), cardWith(9001)], processes, []);
  owners.update([cardWith(9000, 9002), cardWith(9001)], processes, []);
  expect([[...owners.pids].sort(), owners.ownerOf(9002)]).toEqual([[8, 9], 'other']);
});
