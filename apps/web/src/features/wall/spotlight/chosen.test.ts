import { expect, test } from 'vitest';
import { chosenBy } from './chosen.ts';

test.each([
  ['/jobs/j1?from=0&to=5', null, 'j1'],
  ['/jobs/night%20build', null, 'night build'],
  ['/jobs/%zz', null, null],
  ['/compare?a=j1&b=j2', null, 'j2'],
  ['/matches?job=j3', null, 'j3'],
  ['/rules/slow-stage?job=j4', null, 'j4'],
  ['/jobs/j1', 'j5', 'j5'],
  ['/?search=j1', null, null],
])('the presenter of %s, who names %s, shows %s', (path, job, shown) => {
  expect(chosenBy({ path, job }).job).toBe(shown);
});
