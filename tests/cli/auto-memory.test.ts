// Each task holds 60 MiB and sleeps, so more workers are always faster, and only memory can stop the tuner.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findCgroupsOutwards, readOomKills } from '@scansion/procfs';
import { makeCgroup, removeCgroup } from '@scansion/starter/system';
import { describe, test } from 'vitest';
import { MiB, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const TASK = 'dd if=/dev/zero bs=60M count=1 2>/dev/null | sleep 0.8';
const FARM = `yes | xargs -P 2 -n 1 sh -c '${TASK}'`;

async function stopsAtThree({ expect }, job, limit) {
  await expect
    .poll(async () => (await job.show()).advice ?? '', { timeout: 70_000 })
    .toMatch(
      new RegExp(
        `room for no more than 3 workers in its memory limit of ${limit} MiB, at up to 6\\d(\\.\\d)? MiB each`,
      ),
    );
  expect((await job.show()).actions).toMatchObject([{ who: 'auto', from: 2, to: 3 }]);
  await place.scansion(['cancel', job.name]).done;
}

describe.concurrent('the tuner stops at the three workers that fit', () => {
  test('in a cgroup', async (context) => {
    const [own] = findCgroupsOutwards(process.pid, 'memory');
    const path = join(own ?? '/nonexistent', basename(place.directory));
    context.onTestFinished(() => removeCgroup(path));
    try {
      makeCgroup({ controller: 'memory', path, limit: 230 * MiB });
    } catch {
      context.skip('No cgroup for memory can be made here.');
    }
    const job = place.job(['sh', '-c', `echo $$ >${path}/cgroup.procs; ${FARM}`], { flags: ['--auto'] });
    await stopsAtThree(context, job, 230);
    context.expect(readOomKills(path)).toBe(0);
  });

  test('in a Slurm grant that nothing enforces', async (context) => {
    const now = Math.floor(Date.now() / 1000);
    const env = { SLURM_JOB_ID: '7', SLURMD_NODENAME: 'n1', SLURM_CPUS_ON_NODE: '2', SLURM_MEM_PER_CPU: '147' };
    const times = { SLURM_JOB_START_TIME: String(now), SLURM_JOB_END_TIME: String(now + 600) };
    await stopsAtThree(context, place.job(['sh', '-c', FARM], { flags: ['--auto'], env: { ...env, ...times } }), 294);
  });
});

test("the memory of workers that were added is not learned as the job's need", async ({ expect }) => {
  const job = place.job(['sh', '-c', `seq 400 | xargs -P 2 -n 1 sh -c '[ -e over ] || ${TASK}'`]);
  await expect
    .poll(job.show)
    .toMatchObject({ totals: { peakMemoryBytes: expect.toSatisfy((bytes) => bytes > 115 * MiB) } });
  await place.scansion(['tune', job.name, 'workers=6']).done;
  await expect.poll(async () => (await job.show()).totals.peakMemoryBytes).toBeGreaterThan(300 * MiB);
  writeFileSync(place.path('over'), '');
  await job.done;
  const { next } = await place.get(`/jobs/${job.name}/needs`);
  expect(next.memoryBytes.expected).toBeGreaterThan(110 * MiB);
  expect(next.memoryBytes.expected).toBeLessThan(150 * MiB);
});
