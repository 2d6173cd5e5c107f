import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { divideAndConquer, farm, knob, pipeline, TaskError, threaded, transfer } from '../src/index.ts';
import { sharedCells, task, upTo } from './starter.ts';

const double = (n) => n * 2;
const failureOf = (results) => results.toArray().catch((error) => error);

async function* streamed(items) {
  yield* items;
}

function endless() {
  const seen = { taken: 0, closed: false };
  function* items() {
    try {
      for (;;) yield seen.taken++;
    } finally {
      seen.closed = true;
    }
  }
  return { seen, items: items() };
}

describe.for([
  ['threads', task()],
  ['calls', double],
])('a farm of %s', ([, doubling]) => {
  test.for([
    ['an array', (items) => items],
    ['an iterator', (items) => items.values()],
    ['an async iterable', streamed],
  ])('keeps the order of %s', async ([, shape]) => {
    for (const count of [0, 1, 20_000]) {
      expect(await farm(shape(upTo(count)), doubling, { workers: 3 }).toArray()).toEqual(upTo(count).map(double));
    }
  });

  test('closes its input when the reader leaves', async () => {
    const { seen, items } = endless();
    for await (const result of farm(items, doubling)) if (result > 1000) break;
    expect(seen.closed).toBe(true);
  });

  test('stops endless work on abort, with the reason', async () => {
    const signal = AbortSignal.timeout(20);
    expect(await failureOf(farm(endless().items, doubling, { signal }))).toBe(signal.reason);
    expect(await failureOf(farm([1], doubling, { signal }))).toBe(signal.reason);
  });

  test('passes on the error of its input', async () => {
    async function* broken() {
      yield 1;
      throw new Error('unreadable');
    }
    await expect(farm(broken(), doubling).toArray()).rejects.toThrow('unreadable');
  });

  test('gives a result without waiting for the next item', async () => {
    async function* stuck() {
      yield 21;
      await new Promise(() => {});
    }
    const results = farm(stuck(), doubling, { chunk: 100 })[Symbol.asyncIterator]();
    expect((await results.next()).value).toBe(42);
    await results.return();
  });
});

test('unordered results pass a slow item, which is told when the run stops', async () => {
  let stopped: Promise<unknown>;
  const slowFirst = (n, { signal }) => {
    if (n > 0) return n;
    stopped = once(signal, 'abort');
    return stopped;
  };
  for await (const result of farm(upTo(500), slowFirst, { ordered: false })) if (result === 499) break;
  await stopped;
});

test('a slow reader holds back the input of a pipeline', async () => {
  const { seen, items } = endless();
  let read = 0;
  for await (const _ of pipeline(items).stage('a', double).stage('b', task(), { chunk: 2 })) {
    await new Promise(setImmediate);
    expect(seen.taken - ++read).toBeLessThan(40);
    if (read === 2000) break;
  }
});

test('abort ends a thread that is stuck in a task', async () => {
  const gate = sharedCells(2);
  const abort = new AbortController();
  const failure = failureOf(farm([gate], task('hold'), { signal: abort.signal }));
  await expect.poll(() => gate[1]).toBe(1);
  abort.abort('enough');
  expect(await failure).toBe('enough');
});

test('marked buffers move', async () => {
  const bytes = new Uint8Array([1]);
  const chain = pipeline([transfer(bytes, [bytes.buffer])]).stage('a', task('increment'));
  expect(await chain.stage('b', task('increment')).toArray()).toEqual([new Uint8Array([3])]);
  expect(bytes.length).toBe(0);
});

test.for([
  ['throws', 'no such row'],
  ['throws a function', 'cannot be cloned'],
  ['exits', 'exited with code 3'],
  ['crashes', 'stray'],
  ['never settles', 'before the task ended'],
  ['returns a function', 'result cannot be sent'],
  [Symbol('uncloneable'), 'cannot be sent to a thread'],
])('an item in the middle of a chunk is named: %s', async ([item, reason]) => {
  const error = await failureOf(farm(upTo(100).with(57, item), task('faulty'), { chunk: 10 }));
  expect(error).toBeInstanceOf(TaskError);
  expect(error).toMatchObject({ index: 57, item, message: expect.stringMatching(`^Item 57 .*${reason}`) });
});

test('an error in a pipeline names the stage and the place in the input, and keeps its code', async () => {
  const chain = pipeline(upTo(50), { ordered: false }).stage('pick', (n) => (n === 31 ? 'throws' : n), { replicas: 4 });
  const error = await failureOf(chain.stage('load', task('faulty')).stage('last', double));
  expect(error).toMatchObject({ index: 31, stage: 'load', cause: { code: 'E_ROW' } });
});

test('a missing module or export is an error', async () => {
  await expect(farm([1], task('absent')).toArray()).rejects.toThrow('no function named "absent"');
  await expect(farm([1], threaded(new URL('./absent.js', import.meta.url))).toArray()).rejects.toThrow('absent.js');
});

test.for([
  [() => farm([], double, { workers: 0 }), 'workers is 0'],
  [() => farm([], double, { workers: 3, maxWorkers: 2 }), 'from 1 to 2'],
  [() => farm([], task(), { chunk: 1.5 }), 'chunk is 1.5'],
  [() => farm(5, double), 'must be an array'],
  [() => farm([], './task.js'), 'must be a function'],
  [() => threaded('./task.js'), 'import.meta.url'],
  [() => pipeline([]).stage('a b', double), "not a stage's name"],
  [() => pipeline([]).stage('a', double).stage('a', double), 'Two stages'],
  [() => knob('workers', { value: 1, min: 1, max: 2 }), 'Choose another name'],
])('bad arguments are refused at once: %$', ([call, message]) => expect(call).toThrow(message));

test('results are read once', async () => {
  const results = farm([1], double);
  await results.toArray();
  await expect(results.toArray()).rejects.toThrow('read already');
});

describe('divide and conquer', () => {
  const halves = (list) => [list.slice(0, list.length >> 1), list.slice(list.length >> 1)];
  const size = (list) => list.length;

  test.for([0, 1, 1000])('combines the parts of %d items in order', async (count) => {
    const options = { size, divide: halves, solve: async (list) => list, combine: async (parts) => parts.flat() };
    expect(await divideAndConquer(upTo(count), { ...options, cutoff: 3 })).toEqual(upTo(count));
  });

  test('solves on threads, and a part that does not shrink is a leaf', async () => {
    const options = { size, solve: task('sum'), combine: ([a, b]) => a + b };
    expect(await divideAndConquer(upTo(1000), { ...options, divide: halves })).toBe(499_500);
    expect(await divideAndConquer(upTo(1000), { ...options, divide: (list) => [[], list] })).toBe(499_500);
  });
});
