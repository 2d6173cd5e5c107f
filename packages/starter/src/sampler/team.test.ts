// Teams far larger than any test machine, from made-up samples that go through the real arithmetic.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Mix } from './mix.ts';
import { lossOf } from './team.ts';

/** `usefulOf` gives a thread's true shares of parallel and of serial work. It spins for the rest. */
function sampleTeam(count, seed, usefulOf) {
  const hertz = Math.round(200 / Math.sqrt(count));
  const draws = fc.sample(fc.noBias(fc.nat(999)), { numRuns: count * hertz * 5, seed });
  const members = Array.from({ length: count }, (_, id) => {
    const [mix, [parallel, serial = 0]] = [new Mix(), usefulOf(id)];
    for (let second = 0; second < 5; second++) {
      mix.advance(hertz);
      for (const draw of draws.splice(0, hertz)) {
        const activity = draw / 1000 < parallel + serial ? 'useful' : 'openmp';
        mix.add({ activity, isInCall: false, isUnderOpenmp: true }, draw / 1000 < serial);
      }
    }
    const shares = mix.shares(0);
    return { id, serial: shares.serial, parallel: shares.useful - shares.serial, samples: mix.samples };
  });
  const { serialCores, unevenCores, busiest } = lossOf(members);
  return { serial: serialCores / count, uneven: unevenCores / count, busiest: busiest.id };
}

describe.each([
  [64, 1],
  [64, 2],
  [256, 3],
  [256, 4],
])('%i threads, seed %i', (count, seed) => {
  test.each([0.97, 0.8, 0.5, 0.2])('even work that is useful %f of the time is not uneven', (share) => {
    const { serial, uneven } = sampleTeam(count, seed, () => [share]);
    expect(serial).toBe(0);
    expect(uneven).toBeLessThan(0.15);
  });

  test('one thread with twice the work is named', () => {
    const { uneven, busiest } = sampleTeam(count, seed, (id) => [id === 17 ? 1 : 0.5]);
    expect(busiest).toBe(17);
    expect(uneven).toBeCloseTo(0.5, 1);
  });

  test('serial code is not taken for uneven work', () => {
    const { serial, uneven } = sampleTeam(count, seed, (id) => [0.4, id === 0 ? 0.6 : 0]);
    expect(serial).toBeGreaterThan(0.4);
    expect(uneven).toBeLessThan(0.15);
  });
});

test('system time is spinning only as far as returns from a yield explain it', () => {
  const sharesWith = (yields) => {
    const mix = new Mix();
    mix.advance(100);
    for (let at = 0; at < 30; at++)
      mix.add({ activity: at < yields ? 'blas' : 'useful', isInCall: at < yields, isUnderOpenmp: false }, false);
    return mix.shares(0.7);
  };
  expect(sharesWith(10)).toMatchObject({ blas: expect.closeTo(0.8), useful: expect.closeTo(0.2) });
  expect(sharesWith(0)).toMatchObject({ blas: 0, useful: expect.closeTo(0.3) });
});
