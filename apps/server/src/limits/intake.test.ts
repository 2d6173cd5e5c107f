import { LIMITS } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { Intake } from './intake.ts';

const lines = ['x'.repeat(LIMITS.frameBytes)];

test('while the store stalls, some batches are read, more wait in order, and the rest are refused until it moves', async () => {
  const begun: number[] = [];
  let commit = () => {};
  const committed = new Promise<void>((resolve) => {
    commit = resolve;
  });
  const send = new Intake().open(() => false)(async ({ number }) => {
    begun.push(number);
    await committed;
    if (number % 2) throw new Error('A failure frees its room too');
  });
  const numbers = [...Array(200).keys()];
  const answers = numbers.map((number) => send({ number, lines }).catch(({ code }) => code));
  await expect.poll(() => begun.length).toBe(16);
  commit();
  const refused = (await Promise.all(answers)).filter((code) => code === 'unavailable');
  expect([begun, refused.length]).toEqual([numbers.slice(0, 127), 73]);
  await Promise.all(numbers.slice(0, 127).map(() => send({ number: 0, lines })));
});

test('a watched job passes the others without starving them, and never passes its own earlier batch', async () => {
  const [intake, begun, watched] = [new Intake(), [] as string[], new Set(['shown'])];
  const [hidden, shown, opened] = ['hidden', 'shown', 'opened'].map((job) => {
    const send = intake.open(() => watched.has(job))(async ({ number }) => begun.push(`${job} ${number}`));
    return (number) => send({ number, lines });
  });
  const answers = [hidden(1), hidden(2), hidden(3), opened(1), shown(1), shown(2)];
  watched.add('opened');
  await Promise.all([...answers, opened(2)]);
  expect(begun).toEqual(['shown 1', 'hidden 1', 'shown 2', 'hidden 2', 'hidden 3', 'opened 1', 'opened 2']);
  await Promise.all([hidden(4), opened(3)]);
  expect(begun.slice(-2)).toEqual(['opened 3', 'hidden 4']);
});
