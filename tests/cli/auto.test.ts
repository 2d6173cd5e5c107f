// Tasks that sleep gain from more workers however busy the machine is.
import { expect, test } from 'vitest';
import { AFFINITY, field, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const cancel = (job) => place.scansion(['cancel', job.name]).done;
const sleepers = (workers, ...flags) =>
  place.job(['sh', '-c', `yes 0.3 | xargs -P ${workers} -n 1 sleep`], { flags: ['--auto', ...flags] });

test('the tuner grows an xargs to its maximum, and then gives way to a person', async () => {
  const job = sleepers(1, '--max', 'workers=7');
  await field(job, ({ actions }) => actions).toMatchObject([
    { who: 'auto', rule: 'too-few-workers', from: 1, to: 4, verdict: 'helped' },
    { who: 'auto', from: 4, to: 7, verdict: 'helped' },
  ]);
  expect(await job.show()).toMatchObject({ auto: true, recommendation: null, model: { value: 7, fastest: 7 } });
  await place.scansion(['tune', job.name, 'workers=2']).done;
  await field(job, ({ advice }) => advice ?? '').toContain('a person set it');
  expect((await job.show()).knobs).toMatchObject([{ requested: 2 }, AFFINITY]);
  await cancel(job);
});

test('from -P 1 it only advises, unless it is given a maximum', async () => {
  const job = sleepers(1);
  await field(job, ({ advice }) => advice ?? '').toMatch(/interleave.*--max workers=N/);
  expect(await job.show()).toMatchObject({ actions: [], recommendation: { from: 1, to: 4 } });
  await cancel(job);
});
