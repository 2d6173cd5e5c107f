import { parse, workSchema } from '@scansion/protocol/schemas';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { divideAndConquer, farm, knob, phase, pipeline } from '../src/index.ts';
import { sharedCells, startTdp, task, upTo } from './starter.ts';

const ITEMS = 1500;
const tick = async ({ index, ticks }) => {
  await new Promise(setImmediate);
  Atomics.add(ticks, index, 1);
  return index;
};

const SKELETONS = {
  'a farm of threads': {
    knobs: { workers: [1, 4], chunk: [0, 40] },
    start: (items, ordered) => farm(items, task('tick'), { ordered }),
  },
  'a farm of calls': { knobs: { workers: [1, 60] }, start: (items, ordered) => farm(items, tick, { ordered }) },
  'a pipeline': {
    knobs: { 'replicas.pass': [1, 20], 'replicas.tick': [1, 4] },
    start: (items, ordered) =>
      pipeline(items, { ordered })
        .stage('pass', (item) => item)
        .stage('tick', task('tick')),
  },
  'a pipeline with a budget': {
    knobs: { workers: [1, 4], 'replicas.pass': [1, 3], 'replicas.tick': [1, 3] },
    start: (items, ordered) =>
      pipeline(items, { ordered, workers: 1 }).stage('pass', task('pass')).stage('tick', task('tick')),
  },
};

function expectConsistent(puts) {
  const last = new Map();
  for (const { name, value } of puts.filter((put) => put.name.startsWith('work.'))) {
    const work = parse(workSchema, value, name);
    expect(work.finished).toBeLessThanOrEqual(work.started);
    expect(work.taskSeconds + (work.messageSeconds ?? 0)).toBeLessThanOrEqual(work.busySeconds + 1e-6);
    for (const [key, before] of Object.entries(last.get(name + work.run) ?? {})) {
      if (!['run', 'workers', 'queued', 'spans'].includes(key)) expect(work[key], key).toBeGreaterThanOrEqual(before);
    }
    last.set(name + work.run, work);
  }
}

test.for(Object.keys(SKELETONS))('in %s, each item is done once under any changes of its knobs', async (kind) => {
  const { knobs, start } = SKELETONS[kind];
  const tdp = await startTdp();
  const settings = Object.entries(knobs).map(([name, [min, max]]) =>
    fc.record({ name: fc.constant(name), value: fc.integer({ min, max }), after: fc.nat(ITEMS - 1) }),
  );
  const property = fc.asyncProperty(fc.array(fc.oneof(...settings)), fc.boolean(), async (changes, ordered) => {
    const ticks = sharedCells(ITEMS);
    const items = upTo(ITEMS).map((index) => ({ index, ticks }));
    const results = [];
    for await (const result of start(items, ordered)) {
      for (const { name, value, after } of changes) if (after === results.length) await tdp.tune(name, value);
      results.push(result);
    }
    expect(ordered ? results : results.toSorted((a, b) => a - b)).toEqual(upTo(ITEMS));
    expect([...ticks]).toEqual(Array(ITEMS).fill(1));
    for (const name of Object.keys(knobs)) await tdp.until(`knob.${name}`, ({ available }) => !available);
  });
  await fc.assert(property, { seed: 1993, numRuns: 12 });
  expectConsistent(tdp.puts);
});

test('a farm ignores a stale request, grows, drains as it shrinks, and reports its end', async () => {
  const tdp = await startTdp();
  tdp.context.put('request.workers', 4);
  const gate = sharedCells(2);
  const done = farm(Array(6).fill(gate), task('hold'), { workers: 1, maxWorkers: 5 }).toArray();
  expect(await tdp.until('pattern')).toEqual({ kind: 'farm', program: 'hold' });
  expect(await tdp.until('work.farm', (work) => work.busySeconds > 0.1)).toMatchObject({ started: 1, finished: 0 });

  await tdp.tune('workers', 3);
  await expect.poll(() => gate[1]).toBe(3);
  expect(await tdp.tune('workers', 1)).toMatchObject({ value: 3, min: 1, max: 5 });
  Atomics.store(gate, 0, 1);
  Atomics.notify(gate, 0);
  await done;
  expect(await tdp.until('work.farm', (work) => work.done)).toMatchObject({ workers: 1, finished: 6, total: 6 });
  await tdp.until('knob.workers', ({ available }) => !available);
  expectConsistent(tdp.puts);
});

test('workers that wait for the reader count as blocked', async () => {
  const tdp = await startTdp();
  for await (const _ of pipeline(upTo(1000)).stage('only', (n) => n)) {
    await tdp.until('work.stage.only', (work) => work.blockedSeconds > 0.1);
    break;
  }
  expect(await tdp.until('pattern')).toEqual({ kind: 'pipeline', program: 'pipeline', stages: ['only'] });
});

test('stages share the threads of a budget, unless they may keep state', async () => {
  const stage = task('noteThread');
  const start = pipeline(
    upTo(200).map(() => []),
    { workers: 1 },
  );
  const routes = await start.stage('a', stage).stage('own', stage, { maxReplicas: 1 }).stage('b', stage).toArray();
  const [[first, own]] = routes;
  expect(own).not.toBe(first);
  expect(routes).toEqual(Array(200).fill([first, own, first]));
});

test('a farm reports which worker held each task', async () => {
  const tdp = await startTdp();
  await farm(upTo(500), (n) => new Promise((resolve) => setImmediate(resolve, n)), { workers: 3 }).toArray();
  await tdp.until('work.farm', (work) => work.done);
  const spans = tdp.puts.flatMap(({ name, value }) => (name === 'work.farm' ? value.spans : []));
  expect(new Set(spans.map(([lane]) => lane))).toEqual(new Set([0, 1, 2]));
  expect(spans.reduce((total, [, , , finished]) => total + finished, 0)).toBe(500);
});

test('a new cutoff applies to what is not yet divided', async () => {
  const tdp = await startTdp();
  const leaves = await divideAndConquer(1024, {
    size: (n) => n,
    divide: (n) => [n / 2, n / 2],
    solve: (n) => tdp.tune('cutoff', 256).then(() => [n]),
    combine: (parts) => parts.flat(),
    cutoff: 1,
    workers: 1,
  });
  expect([leaves[0], leaves.at(-1), leaves.reduce((sum, n) => sum + n)]).toEqual([1, 256, 1024]);
  const work = await tdp.until('work.farm', ({ done }) => done);
  expect(work).toMatchObject({ finished: 1024, total: 1024, messages: leaves.length });
});

test('a farm inside a farm leaves the outer one shown', async () => {
  const tdp = await startTdp();
  await farm(upTo(3), (n) => farm(upTo(n), (m) => m).toArray(), { name: 'outer' }).toArray();
  await tdp.until('knob.workers', ({ available }) => !available);
  expect(tdp.puts.filter(({ name }) => name === 'pattern').map(({ value }) => value.program)).toEqual(['outer']);
});

test("a program's own knob stays within its bounds, and phases are events", async () => {
  const tdp = await startTdp();
  const changes = [];
  const quality = knob('quality', { value: 5, min: 1, max: 9, onChange: (value) => changes.push(value) });
  await tdp.tune('quality', 2);
  tdp.context.put('request.quality', 100);
  await expect.poll(() => changes).toEqual([2, 9]);
  expect(quality.value).toBe(9);
  phase('save');
  quality.close();
  await tdp.until('knob.quality', ({ available }) => !available);
  expect(tdp.events).toEqual([{ kind: 'phase', text: 'save' }]);
});
