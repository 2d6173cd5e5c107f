import { expect, test } from 'vitest';
import { fromPathStep, toPathStep } from './path-step.ts';

test('every short name of awkward characters comes through a URL as it was', () => {
  const letters = ['.', '=', '%', '2', 'e', '/', '\\', '?', 'ż'];
  const longer = (names: string[]) => names.flatMap((name) => letters.map((letter) => name + letter));
  for (const name of [...letters, ...longer(letters), ...longer(longer(letters))]) {
    const steps = new URL(`http://host/links/${toPathStep(name)}/end`).pathname.split('/');
    expect(steps.map(fromPathStep)).toEqual(['', 'links', name, 'end']);
  }
});
