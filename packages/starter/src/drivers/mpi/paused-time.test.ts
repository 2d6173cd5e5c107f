import { expect, test } from 'vitest';
import { PausedTime } from './paused-time.ts';

const reading = (elapsedSeconds, seconds) => ({
  elapsedSeconds,
  calls: Object.entries(seconds).map(([name, each]) => ({ name, seconds: each })),
});

/** Pauses a rank from its tenth second to its hundredth, and reads it a second later. */
function afterPause(before, after) {
  const time = new PausedTime();
  time.begin(reading(10, before), 10);
  expect(time.leaveOutOf(reading(50, after))).toEqual(reading(10, before));
  time.end(100);
  return [time.leaveOutOf(reading(101, after)), time];
}

test.each([
  ['outside MPI', { wait: 4 }, { wait: 4.25 }, { wait: 4.25 }],
  ['inside a call', { wait: 4, send: 1 }, { wait: 94.5, send: 1.25 }, { wait: 4.5, send: 1.25 }],
  ['as it enters its first call', {}, { wait: 90.5 }, { wait: 0.5 }],
  ['with two threads inside a call', { wait: 4 }, { wait: 186 }, { wait: 5 }],
])('a rank that is paused %s loses only the pause', (_, before, after, expected) => {
  expect(afterPause(before, after)[0]).toEqual(reading(11, expected));
});

test('pauses add up, also two with no reading between them', () => {
  const [, time] = afterPause({ wait: 4 }, { wait: 95 });
  time.begin(reading(102, { wait: 96 }), 102);
  time.end(110);
  time.begin(reading(111, { wait: 105 }), 111);
  time.end(120);
  expect(time.leaveOutOf(reading(121, { wait: 115 }))).toEqual(reading(14, { wait: 8 }));
});
