import { cpSync, mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { emptyPlace } from '../support/vitest.ts';

test('a machine that keeps only the home fails a slow run, and the next one too', async (context) => {
  let place = emptyPlace(context);
  await place.serve();
  const judge = async (seconds) => {
    const cwd = place.path(place.newName());
    mkdirSync(cwd);
    await place.scansion(['run', '--name', 'nightly', '--', 'sleep', seconds], { cwd }).done;
    return place.scansion(['compare', 'nightly', '--fail-slower', '10%']).done;
  };
  for (const seconds of ['0.8', '0.81', '0.82'])
    expect(await judge(seconds)).toMatchObject({ code: 0, stdout: expect.stringContaining('unjudged') });

  await place.scansion(['stop']).done;
  const { home } = place;
  place = emptyPlace(context);
  cpSync(home, place.home, { recursive: true });
  await place.serve();
  expect(await judge('3')).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^Slower.*class that grew most is idle.*step that grew most is sleep/s),
  });
  expect((await judge('3')).code).toBe(2);
  expect((await judge('0.5')).code).toBe(0);
  expect(await place.scansion(['compare', 'nightly']).output()).toMatch(/\d× as long\), but their commands differ/);
});
