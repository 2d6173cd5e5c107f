import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LaneLog } from './index.ts';

test('spans keep every task and every busy second, and never overlap in a lane', () => {
  const step = fc.record({ seconds: fc.double({ min: 0, max: 0.1, noNaN: true }), does: fc.nat(4) });
  const property = fc.property(fc.array(step, { size: 'medium' }), (steps) => {
    const [log, open, spans] = [new LaneLog(), [], []];
    let [now, busySeconds, finished] = [0, 0, 0];
    for (const { seconds, does } of steps) {
      now += seconds;
      busySeconds += seconds * open.length;
      if (does === 0) spans.push(...log.take(now));
      else if (does < 3 && open.length < 8) open.push(log.begin(now));
      else if (open.length > 0) {
        log.end(open.shift(), now, 1);
        finished++;
      }
    }
    spans.push(...log.take(now));
    const total = (at) => spans.reduce((sum, span) => sum + span[at], 0);
    expect([total(3), total(4)]).toEqual([finished, expect.closeTo(busySeconds, 6)]);
    const ends = [];
    for (const [lane, from, to] of spans) {
      expect(from).toBeGreaterThanOrEqual((ends[lane] ?? 0) - 1e-9);
      ends[lane] = to;
    }
  });
  fc.assert(property, { seed: 7 });
});

test('a hundred thousand tasks in a second are a few dozen spans', () => {
  const log = new LaneLog();
  for (let task = 0; task < 1e5; task++) log.end(log.begin(task / 1e5), (task + 0.5) / 1e5, 1);
  expect(log.take(1).length).toBeLessThan(30);
});
