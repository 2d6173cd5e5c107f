import { expect, test } from 'vitest';
import { gainFromDrift } from './drift.ts';

const stretch = (fromSeconds, toSeconds) => ({ value: 1, unit: 'cores', fromSeconds, toSeconds });
const readings = (count, slope) =>
  Array.from({ length: count }, (_, at) => ({ toSeconds: 11 + at, values: { 'cpu.cores': Math.exp(slope * at) } }));

test.each([
  ['goes on', 6, 0.1, 8],
  ['steepens', 6, 0.3, 8],
  ['halves', 6, 0.05, 6.5],
  ['levels off', 6, 0, 5],
  ['turns', 6, -0.1, 5],
  ['has too few readings after the change', 3, 0, 8],
])('a drift that %s counts as far as it is borne out', (_, count, slope, countedSeconds) => {
  const gain = gainFromDrift(0.1, stretch(0, 10), stretch(10, 16), readings(count, slope));
  expect(gain).toBeCloseTo(Math.exp(0.1 * countedSeconds));
});
