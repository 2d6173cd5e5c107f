import { join } from 'node:path';
import { Recording } from '@scansion/starter/recordings';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { needSampling } from '../support/sampling.ts';
import { emptyPlace } from '../support/vitest.ts';

test('with no server, the light starter searches down to the function', async (context) => {
  needSampling(context);
  const place = emptyPlace(context);
  place.command = join(ROOT, 'dist/scansion-starter.cjs');
  const program = `const grind = () => { for (const end = Date.now() + 50; Date.now() < end; ) for (let i = 0; i < 1e5; i++); };
    setInterval(grind); process.stdin.on('end', process.exit).resume();`;
  const job = place.job(['node', '-e', program], { flags: ['--record', 'run'] });
  const profile = () =>
    Array.from(new Recording(place.path('run')).frames()).findLast(({ status }) => status?.profiles)?.status
      .profiles[0];
  await expect.poll(profile).toMatchObject({ who: 'search', method: 'perf', state: 'done' });
  expect(profile().hot.map(({ name }) => name)).toContain('grind');
  job.child.stdin.end();
  expect((await job.done).code).toBe(0);
});
