import { expect, test } from 'vitest';
import { emptyPlace } from '../support/vitest.ts';

test('a recorded job replays to exactly the findings that it had live', async (context) => {
  const place = emptyPlace(context);
  await place.serve();
  // A farm that tunes itself, and then a second phase that the search has something to say about.
  const script = 'yes 0.1 | head -n 900 | xargs -P 2 -n 1 sleep; dd if=/dev/zero of=/dev/null bs=1';
  const job = place.job(['sh', '-c', script], { flags: ['--auto'] });
  await expect.poll(async () => (await job.show()).actions?.[0]?.verdict).toMatch(/^(?!pending)/);
  const { port } = new URL(place.url);
  await place.scansion(['stop']).done;
  await place.serve({ port });
  await expect.poll(async () => (await job.show()).findings.map(({ id }) => id)).toContain('small-io');
  await place.scansion(['cancel', job.name]).done;

  const { findings } = await job.show();
  expect(findings.map(({ id }) => id)).toContain('too-few-workers');
  expect((await place.get(`/jobs/${job.name}/replay`)).findings).toEqual(findings);
});
