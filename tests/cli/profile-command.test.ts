// `scansion profile`, from a terminal.
import { expect, test } from 'vitest';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const SPINNING = 'setInterval(function spin() { for (let i = 0; i < 3e6; i++) globalThis.sum = Math.sqrt(i); }, 5)';

test('it prints the hot functions and what it risks, and refuses what cannot be profiled', async () => {
  const job = place.job(['node', '-e', `${SPINNING}; console.log('spinning')`], { env: { SCANSION_NODE_AGENT: '1' } });
  const profile = (...flags) => place.scansion(['profile', job.name, ...flags]).done;
  const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
  await job.says('spinning');
  await expect.poll(job.show).toMatchObject({ processes: [{ program: 'node' }] });
  expect(await profile('--seconds', '1')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\d+% +spin/),
    stderr: expect.stringMatching(/SIGPROF.*EINTR/),
  });
  expect(JSON.parse((await profile('--seconds', '1', '--json')).stdout)).toMatchObject({ state: 'done' });
  expect(await profile('--pid', String(process.pid))).toMatchObject(refusal('has no process'));
  expect(await profile('--seconds', '99')).toMatchObject(refusal('from 1 to 30'));
  await place.scansion(['cancel', job.name]).done;
  expect(await profile()).toMatchObject(refusal('not running'));
});
