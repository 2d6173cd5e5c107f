import { setImmediate as nextTurn } from 'node:timers/promises';
import { LIMITS } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { Intake } from './intake.ts';

test('while the store stalls, some batches are read, more wait in order, and the rest are refused until it moves', async () => {
  const [line, begun] = ['x'.repeat(LIMITS.frameBytes), [] as number[]];
  let commit = () => {};
  const committed = new Promise<void>((resolve) => {
    commit = resolve;
  });
  const send = new Intake().pace(async ({ number }) => {
    begun.push(number);
    await committed;
    if (number % 2) throw new Error('A failure frees its room too');
  });
  const numbers = [...Array(200).keys()];
  const answers = numbers.map((number) => send({ number, lines: [line] }).catch(({ code }) => code));
  await nextTurn();
  expect(begun).toHaveLength(16);
  commit();
  const refused = (await Promise.all(answers)).filter((code) => code === 'unavailable');
  expect([begun, refused.length]).toEqual([numbers.slice(0, 127), 73]);
  await Promise.all(numbers.slice(0, 127).map(() => send({ number: 0, lines: [line] })));
});
