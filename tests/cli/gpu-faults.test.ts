// A driver that fails, or tells little, against the stand-in for NVML.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { standInGpus } from '../support/gpus.ts';
import { need, skipForLack } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const GENTLE = '--kernels 5 --wait 45';

function readersWith({ STAND_IN }) {
  const has = (pid, file, text) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(text);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').filter(
    (pid) => has(pid, 'cmdline', 'gpu-reader') && has(pid, 'environ', `=${STAND_IN}\0`),
  );
}

function start(context, faults = [], env = {}) {
  const gpus = standInGpus(context, place, ...faults);
  const job = place.job(gpus.train(GENTLE), { env: { ...gpus.env, ...env } });
  context.onTestFinished(() => gpus.set('end'));
  const poll = (pick) => context.expect.poll(async () => pick(await job.show()));
  const end = async () => {
    gpus.set('end');
    context.expect((await job.done).code).toBe(0);
    await context.expect.poll(() => readersWith(gpus.env)).toEqual([]);
    return job.show();
  };
  return { gpus, poll, end };
}

describe.concurrent('a driver', () => {
  test.for([
    ['hang', 'the driver does not answer'],
    ['crash', 'library crashed'],
  ])(
    'that fails by a %s leaves the job and its samples alone, and is read again afterwards',
    async ([fault, cause], context) => {
      const { gpus, poll, end } = start(context);
      await poll(({ gpu }) => gpu?.shares.busy).toBeGreaterThan(0);
      gpus.set(fault);
      await poll(({ unavailable }) => unavailable.join()).toContain(cause);
      await poll(({ gpu }) => gpu.cards[0].seconds.unknown).toBeGreaterThan(1.5);
      gpus.clear(fault);
      await poll(({ gpu }) => gpu.cards[0].latest.busy).toBeGreaterThan(0);
      gpus.set(fault);
      await poll(({ gpu }) => gpu.cards[0].latest.busy).toBe(null);
      context.expect((await end()).state).toBe('succeeded');
    },
  );

  test('that is not loaded is named to a job that was granted a card, and by doctor', async (context) => {
    const { gpus, poll, end } = start(context, ['no-driver'], { CUDA_VISIBLE_DEVICES: '0', SLURM_GPUS_ON_NODE: '1' });
    await poll(({ unavailable }) => unavailable.join()).toContain('Driver Not Loaded');
    context.expect((await end()).gpu).toBe(null);
    context.expect((await place.scansion(['doctor'], { env: gpus.env }).done).stdout).toContain('Driver Not Loaded');
  });

  test.for([[[]], [['no-driver']], [['hang']]])(
    'with the faults %j is not heard of by a job that has no card',
    async ([faults], context) => {
      const gpus = standInGpus(context, place, ...faults);
      const job = place.job(
        gpus
          .train()
          .slice(3, 4)
          .flatMap((end) => ['sh', '-c', `until [ -e ${end} ]; do sleep 0.1; done`]),
        { env: gpus.env },
      );
      await context.expect.poll(async () => (await job.show()).totals.wallSeconds).toBeGreaterThan(3.5);
      gpus.set('end');
      const { stderr } = await job.done;
      const { gpu, unavailable, search, headline } = await job.show();
      context.expect(gpu).toBe(null);
      context.expect(JSON.stringify([stderr, unavailable, search, headline])).not.toMatch(/gpu/i);
    },
  );

  test('under MIG gives the memory, and the rest is unknown', async (context) => {
    const { poll, end } = start(context, ['mig'], { CUDA_VISIBLE_DEVICES: 'MIG-0000aaaa-0000' });
    await poll(({ search }) => search.nodes.find(({ hypothesis }) => hypothesis === 'gpu-starved')?.state).toBe(
      'unknown',
    );
    await poll(({ gpu }) => gpu.cards[0].seconds.unknown).toBeGreaterThan(4);
    const { gpu, findings, unavailable } = await end();
    context.expect(gpu).toMatchObject({ shares: { busy: 0 }, energyJoules: null, peakMemoryBytes: 2 ** 31 });
    context
      .expect([findings.filter(({ id }) => id.startsWith('gpu')), unavailable.join()])
      .toEqual([[], context.expect.stringContaining('MIG')]);
  });

  test("that loses a card, or has no process's memory, gives no figure for it", async (context) => {
    const { gpus, poll, end } = start(context, ['no-sizes']);
    await poll(({ gpu }) => gpu?.shares.busy).toBeGreaterThan(0);
    gpus.set('lost');
    await poll(({ gpu }) => gpu.cards[0].latest).toMatchObject({ busy: null, watts: null, memoryBytes: null });
    context.expect((await end()).gpu.peakMemoryBytes).toBeLessThan(3 * 2 ** 30);
  });

  test('behind a cgroup numbers the cards as CUDA does', async (context) => {
    const gpus = standInGpus(context, place, 'cgroup');
    const job = place.job(['sleep', '4'], { env: { ...gpus.env, CUDA_VISIBLE_DEVICES: '0', SLURM_JOB_GPUS: '1' } });
    await context.expect.poll(async () => (await job.show()).gpu?.cards).toMatchObject([{ uuid: 'GPU-1000aaaa-0000' }]);
  });

  test("that gives the host's pids in a container is matched by the files that the job has open", async (context) => {
    need(context, 'unshare', 'util-linux');
    if (process.getuid() !== 0) skipForLack(context, 'A pid namespace with a /dev of its own needs root');
    const gpus = standInGpus(context, place, 'host-pids');
    const inside = `mount -t tmpfs tmpfs /dev; mkdir /dev/shm; mknod -m 666 /dev/null c 1 3; touch /dev/nvidiactl /dev/nvidia-uvm; $S run --name boxed -- ${gpus.train(`${GENTLE} --num-workers 2`).join(' ')}`;
    const run = place.bash(`unshare --pid --fork --kill-child --mount-proc bash -c "${inside}"`, {
      env: { ...gpus.env, SCANSION_URL: place.url, SCANSION_TOKEN: place.token },
    });
    await context.expect.poll(async () => (await place.get('/jobs/boxed')).gpu?.shares.busy).toBeGreaterThan(0.05);
    gpus.set('end');
    await run.done;
    context
      .expect((await place.get('/jobs/boxed')).gpu)
      .toMatchObject({ peakMemoryBytes: 2 ** 31, cards: [{ index: 0 }] });
  });
});
