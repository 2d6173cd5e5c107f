// The pool's cards, on the stand-in for NVML. An agent takes jobs only on an idle host.
import { expect, test } from 'vitest';
import { gate, submitFrom } from '../support/gates.ts';
import { standInGpus } from '../support/gpus.ts';
import { emptyPlace } from '../support/vitest.ts';

test('each job gets cards of its own, and none that their owner uses', { timeout: 180_000 }, async (context) => {
  const place = emptyPlace(context);
  const gpus = standInGpus(context, place);
  await place.serve();
  const hosts = async () => (await place.get('/hosts')).hosts;
  const show = (id) => place.get(`/jobs/${id}`);
  const owner = place.start('python3', gpus.train('--kernels 0 --wait 100').slice(1), { env: gpus.env });
  place.scansion(['agent', '--name', 'first', '--cores', '8'], { env: gpus.env });
  await expect.poll(async () => (await hosts())[0]?.load.cards.map(({ isInUse }) => isInUse)).toEqual([true, false]);
  // It sees the same two cards.
  place.scansion(['agent', '--name', 'second', '--cores', '8'], { env: gpus.env });
  await expect.poll(async () => (await hosts()).map(({ gpus }) => gpus)).toEqual([2, 0]);
  expect(await place.scansion(['hosts']).output()).toContain('1 of 2 GPUs');

  const submit = async (...flags) => {
    const held = gate(place, 0, 'echo "sees $CUDA_VISIBLE_DEVICES."');
    const id = await submitFrom(place, ['--require', 'host.name == "first"', ...flags, ...held.command]);
    const sees = (cards) =>
      expect
        .poll(async () => (await place.scansion(['logs', id]).done).stdout, { timeout: 80_000 })
        .toBe(`sees ${cards}.\n`);
    return { ...held, id, sees };
  };
  const one = await submit('--gpus', '1', '--env', 'CUDA_VISIBLE_DEVICES=0');
  await one.sees('1');
  const plain = await submit();
  await plain.sees('');
  const two = await submit('--gpus', '1');
  await expect
    .poll(async () => (await show(two.id)).match.hosts.find(({ name }) => name === 'first').reasons)
    .toContain('It has 0 of 2 GPUs free (pool jobs have 1, and its owner uses 1), and the job needs 1.');
  gpus.set('end');
  await owner.done;
  await two.sees('0');
  await expect.poll(async () => (await show(one.id)).findings[0]?.id).toBe('gpu-unused');
  expect((await show(plain.id)).gpu).toBe(null);
  for (const job of [one, two, plain]) job.open();

  const tooMany = await place.scansion(['submit', '--gpus', '3', '--dry-run', '--json', '--', 'true']).done;
  expect(JSON.parse(tooMany.stdout).match).toMatchObject({
    outcome: 'never',
    summary: expect.stringContaining('offers 2 GPUs'),
  });
  const refused = await place.scansion(['agent', '--name', 'third', '--gpus', '5'], { env: gpus.env }).done;
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('Choose from 0, 1') });
});
