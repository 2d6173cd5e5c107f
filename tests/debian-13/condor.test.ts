// Jobs that the server submits to a real HTCondor pool.
import { chownSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCondor, TESTER } from '../support/condor-pool.ts';
import { gate, submitFrom } from '../support/gates.ts';
import { emptyPlace } from '../support/vitest.ts';

const place = emptyPlace({ onTestFinished: afterAll });
/** Its slots are told an address at which nothing listens. */
const cutOff = emptyPlace({ onTestFinished: afterAll });
const ODD = 'a $(b) "c" \\ $$(d) $ENV(HOME)';
let condor: Awaited<ReturnType<typeof startCondor>>;

beforeAll(async () => {
  condor = await startCondor(
    place,
    `Rack = "One"
Fast = true
MACHINE_RESOURCE_GPUs = GPU-0000aaaa, GPU-1000aaaa
ENVIRONMENT_FOR_AssignedGPUs = CUDA_VISIBLE_DEVICES=/CUDA//
STARTD_ATTRS = Rack Fast
START = TARGET.JobBatchName =!= "unwelcome"`,
  );
  chownSync(cutOff.directory, TESTER, TESTER);
  Object.assign(cutOff, { prefix: place.prefix, env: place.env });
  await Promise.all([place.serve(), cutOff.serve({ flags: ['--node-url', 'http://127.0.0.1:1'] })]);
});

const say = (...args) => place.scansion(args).done;
const show = (id, from = place) => from.get(`/jobs/${id}`);
const submit = (...args) => submitFrom(place, ['--on', 'condor', ...args]);
const jobIdOf = async (id, from = place) => {
  await expect.poll(async () => (await show(id, from)).match.batch.jobId).toBeTruthy();
  return (await show(id, from)).match.batch.jobId;
};

describe.concurrent('while all is well', { timeout: 240_000 }, () => {
  test('a job is submitted, watched, tuned and cancelled', async ({ expect }) => {
    const id = await submit('--cores', '2', '--memory', '300M', '--', 'sh', '-c', 'yes 0.2 | xargs -P 1 -n 1 sleep');
    await expect.poll(() => show(id)).toMatchObject({ state: 'running', pattern: 'farm', host: 'slot1@localhost' });
    const jobId = await jobIdOf(id);
    expect(await condor('condor_q', jobId, '-af', 'RequestCpus', 'RequestMemory')).toBe('2 300');
    const [slot] = (await place.get('/hosts')).condor.nodes;
    expect(slot).toMatchObject({
      name: 'slot1@localhost',
      cores: 16,
      jobs: expect.arrayContaining([expect.objectContaining({ id })]),
    });
    expect((await say('hosts')).stdout).toMatch(/HTCONDOR SLOT.*\nslot1@localhost +unclaimed\/idle .* of 16/);
    expect((await say('tune', id, 'workers=2')).code).toBe(0);
    await expect.poll(async () => (await show(id)).knobs[0]).toMatchObject({ name: 'workers', value: 2 });
    expect((await say('cancel', id)).stdout).toContain('cancelled');
    await expect.poll(() => condor('condor_q', jobId, '-af', 'JobStatus')).toBe('');
  });

  test('files, variables and words arrive as they are, and HTCondor holds neither them nor a token', async ({
    expect,
  }) => {
    mkdirSync(place.path('data/deep'), { recursive: true });
    writeFileSync(place.path('data/deep/in, $(x).txt'), 'given');
    const { open, starts, command } = gate(place, 3);
    const script = `#!/bin/sh\nmkdir out; printf '%s|' "$1" "$WORD" "$(cat data/deep/*)" >out/result\n${command.at(-1)}\n`;
    writeFileSync(place.path('solve'), script, { mode: 0o755 });
    const flags = [
      '--name',
      `${ODD}\nqueue 5`,
      '--env',
      'WORD=x y',
      '--send',
      'data',
      '--fetch',
      'out',
      '--require',
      `labels.Rack != ${JSON.stringify(ODD)}`,
    ];
    const id = await submit(...flags, '--', './solve', 'private-word');
    await expect.poll(starts).toBe(1);
    const ad = await condor('condor_q', '-long', '-constraint', `ScansionJob == "${id}"`);
    expect(ad.match(/^ClusterId/gm)).toHaveLength(1);
    for (const secret of ['private-word', 'x y', place.token]) expect(ad).not.toContain(secret);
    open();
    expect((await say('wait', id)).code).toBe(3);
    expect(place.read('out/result')).toBe('private-word|x y|given|');
    expect(statSync(place.path('out/result')).mode & 0o777).toBe(0o666 & ~process.umask());
  });

  test.for([
    ['an exit', 'exit 7', 7],
    ['a signal', 'kill -SEGV $$', 139],
  ])('%s gives the true status', async ([, script, code], { expect }) => {
    const id = await submit('--', 'sh', '-c', `echo hello; ${script}`);
    expect([(await say('wait', id)).code, (await say('logs', id)).stdout]).toEqual([code, 'hello\n']);
  });

  test("a job gets the card that it asks for, and the slot's are counted", async ({ expect }) => {
    const { command, open } = gate(place, 0, 'echo "$CUDA_VISIBLE_DEVICES $_CONDOR_AssignedGPUs"');
    const id = await submit('--gpus', '1', '--require', 'host.gpus == 2', ...command);
    await expect.poll(async () => (await say('logs', id)).stdout).toMatch(/^(GPU-[01]000aaaa) \1\n$/);
    await expect
      .poll(async () => (await place.get('/hosts')).condor.nodes[0])
      .toMatchObject({ gpus: 2, allocated: { gpus: 1 } });
    open();
  });

  test('a missing program fails with its cause', async ({ expect }) => {
    const id = await submit('--', 'no-such-program');
    expect((await say('wait', id)).code).toBe(127);
    expect((await show(id)).headline.text).toMatch(/did not start on slot1.*command not found/);
  });

  test.for([
    ['is live', place, [[]]],
    ['cannot reach the server', cutOff, [[]]],
    ['is killed outright', place, [['-fast']]],
  ])('a job that %s and is evicted is one job with two attempts', async ([, from, [flags]], { expect }) => {
    // It takes the eviction's signal well, which must not pass for its end.
    const { command, starts, open } = gate(place, 4, 'trap "exit 0" TERM; echo attempt');
    const id = await submitFrom(from, ['--on', 'condor', ...command]);
    await expect.poll(starts).toBe(1);
    if (from === place) await expect.poll(async () => (await from.get(`/jobs/${id}/output`)).text).toBe('attempt\n');
    else
      await expect.poll(async () => (await show(id, from)).headline.text).toMatch(/runs it on slot1.*has not reported/);
    await condor('condor_vacate_job', ...flags, await jobIdOf(id, from));
    await expect.poll(starts).toBe(2);
    open();
    expect((await from.scansion(['wait', id]).done).code).toBe(4);
    const job = await show(id, from);
    expect(job.submission.attempts).toMatchObject([
      { wasEvicted: true, fromSeconds: 0 },
      { host: 'slot1@localhost', fromSeconds: expect.any(Number) },
    ]);
    expect([job.state, (await from.get(`/jobs/${id}/output`)).text]).toEqual(['failed', 'attempt\nattempt\n']);
  });

  test('a job that waits says why, as does one that is held, and condor_rm cancels', async ({ expect }) => {
    const id = await submit('--name', 'unwelcome', '--', 'true');
    await expect
      .poll(async () => (await show(id)).headline.text)
      .toMatch(/queued as job.*refuses it, by the owner's policy/);
    expect((await say('show', id)).stdout).toContain('reject your job because of their own requirements');
    const jobId = await jobIdOf(id);
    await condor('condor_hold', jobId);
    await expect
      .poll(() => show(id))
      .toMatchObject({
        state: 'queued',
        headline: { tone: 'warning', text: expect.stringMatching(/someone put it on hold.*condor_release/) },
      });
    await condor('condor_release', jobId);
    await expect.poll(async () => (await show(id)).headline.text).toMatch(/queued as job/);
    await condor('condor_rm', jobId);
    await expect.poll(() => show(id)).toMatchObject({ state: 'cancelled' });
  });

  test('a slot is benchmarked by a job, and requirements and ranks then use its score', async ({ expect }) => {
    await say('benchmark', 'add', 'nap', '--directory', '/', '--', 'true');
    expect((await say('submit', '--on', 'condor', '--require', 'app.nap > 1', '--', 'true')).stderr).toContain(
      'benchmark run --on condor',
    );
    const measuring = (await place.scansion(['benchmark', 'run', 'nap', '--on', 'condor']).output()).trim();
    expect((await say('wait', measuring)).code).toBe(0);
    await expect.poll(async () => (await say('benchmark', 'list')).stdout).toMatch(/slot1@localhost .*runs\/h/);
    const require =
      'app.nap > 1 && has(labels.Fast) && labels.Rack == "One" && host.cores >= 16 && host.freeCores >= 2 && host.arch == "amd64"';
    const id = await submit('--require', require, '--rank', 'app.nap', '--', 'true');
    expect((await say('wait', id)).code).toBe(0);
    expect((await show(id)).match.batch.request.join('\n')).toMatch(/^rank = \['slot1@localhost' = [\d.]+\]/m);
  });

  test("a second run's request is learned from the first, and a sweep runs there", async ({ expect }) => {
    const job = ['--name', 'learner', '--', 'sleep', '1'];
    expect((await say('wait', await submit(...job))).code).toBe(0);
    expect(await submit('--dry-run', ...job)).toMatch(/request_cpus = 1\nrequest_memory = 160M/);
    const swept = await say(
      'sweep',
      '--on',
      'condor',
      '--vary',
      'n=1,2',
      '--repeat',
      '1',
      '--json',
      '--',
      'sleep',
      '0.{n}',
    );
    expect(JSON.parse(swept.stdout)).toMatchObject({ doneRuns: 2, host: 'slot1@localhost' });
  });

  test.for([
    [['--cores', '999'], /slot1@localhost has 16 cores.*Ask for less/],
    [['--require', 'labels.Rack == "one"'], /labels.Rack is "One"/],
    [['--rank', 'log(host.cores)'], /nothing like log\(\)/],
    [['--nodes', '2'], /Only Slurm/],
  ])('%j is refused with the cause, and leaves no job', async ([flags, message], { expect }) => {
    const { code, stderr } = await say('submit', '--on', 'condor', '--name', 'refused', ...flags, '--', 'true');
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect((await place.get('/jobs?search=refused')).total).toBe(0);
  });
});

test('what ends while the server is dead arrives afterwards, with its files, and runs once', async () => {
  const [ended, kept] = [gate(place, 5, 'echo late >late.txt'), gate(place)];
  const ids = [await submit('--fetch', 'late.txt', ...ended.command), await submit(...kept.command)];
  for (const id of ids) await expect.poll(() => show(id)).toMatchObject({ state: 'running' });
  const jobId = await jobIdOf(ids[0]);
  place.server.child.kill('SIGKILL');
  await place.server.exited;
  ended.open();
  await expect.poll(() => condor('condor_q', jobId, '-af', 'JobStatus')).toBe('');
  expect(existsSync(place.path('late.txt'))).toBe(false);
  await place.serveAgain();
  expect([(await say('wait', ids[0])).code, place.read('late.txt')]).toEqual([5, 'late\n']);
  kept.open();
  expect([(await say('wait', ids[1])).code, ended.starts(), kept.starts()]).toEqual([0, 1, 1]);
  await expect.poll(() => readdirSync(place.path('home/condor/launches'))).toEqual([]);
});
