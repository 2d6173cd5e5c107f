import { readdirSync, readFileSync } from 'node:fs';
import { stillHolds } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { HYPOTHESES } from './hypotheses/index.ts';
import { JobAnalysis } from './index.ts';
import { parseRule } from './rules/index.ts';

const RULES = new URL('../rules/', import.meta.url);
const rules = readdirSync(RULES).map((name) => parseRule(readFileSync(new URL(name, RULES), 'utf8'), name));

/** Each rank has a starter. It is `[host, useful share, share of the time that it waits for a core]`. */
function frameOf([host, useful, waiting = 0], task, atSeconds) {
  const cpu = { 'cpu.cores': 1 - waiting, 'cpu.waitingThreads': waiting };
  const inMpi = { 'wait.sync': 1 - useful, 'mpi.callsPerSecond': 100 };
  const own = { ...cpu, ...inMpi, 'wait.spinningCores': (1 - useful) * (1 - waiting) };
  const samples = {
    [`/Machine/${host}`]: {
      ...own,
      'sample.seconds': 1,
      'cpu.usableCores': 1,
      'code.unseenCores': 0,
      'host.cores': 64,
      'host.idleCores': 0,
    },
    [`/Machine/${host}/heat`]: own,
    [`/Pattern/rank-${task}`]: { ...cpu, 'mpi.usefulShare': useful },
    '/Sync/MPI_Allreduce': inMpi,
  };
  const status = { pattern: { kind: 'spmd', program: 'heat' }, knobs: [], paused: false };
  return { starter: `s${task}`, host, task, atSeconds: atSeconds + task / 1000, samples, ...status };
}

function run(ranks, seconds = 8) {
  const analysis = new JobAnalysis({ rules });
  for (let at = 1; at <= seconds; at++)
    for (const [task, rank] of ranks.entries()) analysis.observe(frameOf(rank, task, at));
  const holding = analysis.findings.filter(stillHolds).map(({ id, focus }) => `${id} ${focus}`);
  return { analysis, holding, headline: analysis.headline({ state: 'running', totals: {} }).text };
}
const on = (host, count, useful) => Array(count).fill([host, useful]);

test.each([
  [
    'one of two has more work',
    [
      ['a', 0.33],
      ['b', 0.99],
    ],
    'load-imbalance /Pattern/rank-1',
  ],
  [
    'one of two gets half a core',
    [
      ['a', 0.48],
      ['b', 0.96, 0.5],
    ],
    'slow-host /Machine/b',
  ],
  [
    'both get half a core, and one has more work',
    [
      ['a', 0.33, 0.5],
      ['b', 0.99, 0.5],
    ],
    'load-imbalance /Pattern/rank-1',
  ],
  [
    'one has five times the work on a host that is a little busy',
    [
      ['a', 0.16],
      ['b', 0.99, 0.2],
    ],
    'load-imbalance /Pattern/rank-1',
  ],
  ['all those of one host lag', [...on('a', 4, 0.5), ...on('b', 4, 0.97), ...on('c', 4, 0.5)], 'slow-host /Machine/b'],
  [
    'one lags, and the others on its host do not',
    [...on('a', 6, 0.5), ['b', 0.97], ...on('b', 5, 0.5)],
    'load-imbalance /Pattern/rank-6',
  ],
])('ranks of which %s', (_, ranks, expected) => {
  const { holding } = run(ranks);
  expect(holding.filter((finding) => /^(slow-host|load-imbalance)/.test(finding))).toEqual([expected]);
});

test('a job with nothing wrong is described as a whole, and each finding is told once', () => {
  const { headline, analysis } = run([...on('a', 2, 0.97), ...on('b', 2, 0.97)]);
  expect(headline).toBe('Nothing holds this job back. It keeps 4 of 4 cores busy on 2 hosts.');
  expect(analysis.findings.map(({ summary }) => summary)).toEqual([
    'In task 0 on a, heat computes on 1 of 1 core. The same holds in 3 other tasks.',
  ]);
});

test('the search is one tree, from the job through its hosts to its ranks', () => {
  const { nodes } = run([
    ['a', 0.2],
    ['a', 0.4],
    ['b', 0.9],
    ['b', 1],
  ]).analysis.views.search();
  const tops = nodes.filter(({ parent, share }) => parent === null && share !== null);
  expect(tops.map(({ focus }) => focus)).toEqual(
    Array(HYPOTHESES.filter(({ isOfGpu }) => !isOfGpu).length).fill('/Machine'),
  );
  const waiting = nodes.filter(({ hypothesis }) => hypothesis === 'sync-waiting');
  const shown = Object.fromEntries(waiting.map(({ focus, state, share }) => [focus, `${state} ${share.toFixed(2)}`]));
  expect(shown).toMatchObject({
    '/Machine/a': 'true 0.70',
    '/Machine/b': 'false 0.05',
    '/Pattern/rank-0': 'true 0.57',
    '/Pattern/rank-1': 'true 0.43',
  });
  const seen = new Set([null]);
  for (const { key, parent } of nodes)
    expect([seen.has(parent), seen.has(key), seen.add(key).size]).toEqual([true, false, seen.size]);
});

test('a restored analysis goes on as the live one does', () => {
  const ranks = [
    ['a', 0.48],
    ['b', 0.96, 0.5],
  ];
  const { analysis: live } = run(ranks, 4);
  const recent = [1, 2, 3, 4].flatMap((at) => ranks.map((rank, task) => frameOf(rank, task, at)));
  const restored = new JobAnalysis({ rules }, JSON.parse(JSON.stringify(live.save())), recent);
  for (const analysis of [live, restored]) {
    for (let at = 5; at < 9; at++)
      for (const [task, rank] of ranks.entries()) analysis.observe(frameOf(rank, task, at));
  }
  expect(restored.findings).toEqual(live.findings);
  expect(restored.findings[0].id).toBe('slow-host');
});

test('one slow rank is found among many, though their clocks are seconds apart', () => {
  const analysis = new JobAnalysis({ rules });
  const ranks = Array.from({ length: 64 }, (_, task) => [`n${task >> 4}`, task === 3 ? 0.97 : 0.5]);
  for (let at = 1; at <= 7; at++) {
    for (const [task, rank] of ranks.entries()) analysis.observe(frameOf(rank, task, at + task / 10));
  }
  expect(analysis.findings[0]).toMatchObject({ id: 'load-imbalance', focus: '/Pattern/rank-3' });
});

test('the ranks of a step that has ended are not compared with those of the next', () => {
  const analysis = new JobAnalysis({ rules });
  for (let at = 1; at <= 4; at++) analysis.observe({ ...frameOf(['a', 0.1], 2, at), isLast: at === 4 });
  for (let at = 5; at <= 12; at++) for (const task of [0, 1]) analysis.observe(frameOf(['a', 0.95], task, at));
  expect(analysis.findings.map(({ id }) => id)).not.toContain('load-imbalance');
});
