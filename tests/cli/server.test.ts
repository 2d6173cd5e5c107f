// Starting, losing and finding the server.
import { once } from 'node:events';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { emptyPlace } from '../support/vitest.ts';

const serverPid = (place) => JSON.parse(place.read('home/server.json')).pid;
const failsWith = (pattern) => ({ code: 1, stderr: expect.stringMatching(pattern) });

test('the first runs start one server, outside their jobs, and print their links', async (context) => {
  const place = emptyPlace(context);
  const runs = ['a', 'b', 'c'].map((name) => place.bash(`$S run --name ${name} -- sleep 100 200>lock`));
  await expect.poll(async () => (await place.get('/jobs').catch(() => ({}))).total).toBe(3);
  expect(place.read('home/server.log').match(/serving/g)).toHaveLength(1);
  await expect
    .poll(async () => (await place.get('/jobs/a')).processes.map(({ program }) => program))
    .toEqual(['sleep']);
  for (const name of ['a', 'b', 'c']) await place.scansion(['cancel', name]).done;
  const [{ stderr }] = await Promise.all(runs.map(({ done }) => done));
  expect(isAlive(serverPid(place))).toBe(true);
  expect((await place.bash('flock -n lock true').done).code).toBe(0);

  expect(stderr).toContain(`${place.url}/jobs/${(await place.get('/jobs/a')).id}\n`);
  expect(stderr + place.read('home/server.log')).not.toContain(place.token);
  expect([statSync(place.home).mode & 0o777, statSync(place.path('home/token')).mode & 0o777]).toEqual([0o700, 0o600]);
});

test('a job runs through a killed server, and every second of it arrives once', async (context) => {
  const place = emptyPlace(context);
  const server = await place.serve();
  const job = place.job(['sh', '-c', 'for i in 1 2 3 4; do read line; echo $line; done'], { flags: ['--log'] });
  job.child.stdin.write('before\n');
  await expect.poll(async () => (await place.get(`/jobs/${job.name}/output`)).text).toBe('before\n');
  const waiting = place.scansion(['wait', job.name]);
  await expect.poll(async () => (await place.series(job.name, 'cpu.cores')).length).toBeGreaterThan(1);
  server.child.kill('SIGKILL');
  await server.done;
  job.child.stdin.write('away\nstill away\n');
  const spool = () => readdirSync(place.path('home/spool')).map((name) => place.read(`home/spool/${name}`));
  await expect.poll(() => spool()[0].match(/"sample.seconds"/g)?.length ?? 0).toBeGreaterThan(2);
  await place.serve();
  job.child.stdin.end('after\n');
  expect((await job.done).code).toBe(0);
  expect((await waiting.done).code).toBe(0);
  expect((await place.get(`/jobs/${job.name}/output`)).text).toBe('before\naway\nstill away\nafter\n');
  const { series } = await place.get(`/jobs/${job.name}/chart`);
  const covered = series
    .find(({ metric }) => metric === 'sample.seconds')
    .buckets.reduce((sum, [, , , most]) => sum + most, 0);
  expect((await job.show()).totals.wallSeconds - covered).toBeLessThan(1.3);
  expect(spool()).toEqual([]);
});

test('inside Slurm no server is started, and the next one delivers the spool', async (context) => {
  const place = emptyPlace(context);
  const job = place.job(['sh', '-c', 'exit 4'], { env: { SLURM_JOB_ID: '17' } });
  expect((await job.done).code).toBe(4);
  expect(await place.scansion(['jobs']).done).toMatchObject(failsWith(/No server is running.*scansion serve/));
  await place.serve();
  await expect.poll(job.show).toMatchObject({ state: 'failed', exitCode: 4 });
});

test('a server that hangs does not hold a job, and gets it later', async (context) => {
  const place = emptyPlace(context);
  const server = await place.serve();
  server.child.kill('SIGSTOP');
  const job = place.job(['echo', 'free']);
  const ended = await job.done.finally(() => server.child.kill('SIGCONT'));
  expect(ended).toMatchObject({ code: 0, stdout: 'free\n' });
  await expect.poll(job.show).toMatchObject({ state: 'succeeded' });
});

test('a wrong token is named, the job runs, and a command with the right one delivers it', async (context) => {
  const place = emptyPlace(context);
  await place.serve();
  const remote = { SCANSION_HOME: place.path('node'), SCANSION_URL: `${place.url}/`, SCANSION_TOKEN: 'wrong' };
  const job = place.job(['echo', 'ran'], { env: remote });
  expect(await job.done).toMatchObject({ code: 0, stdout: 'ran\n', stderr: expect.stringMatching(/SCANSION_TOKEN/) });
  expect(await place.scansion(['jobs'], { env: remote }).done).toMatchObject(failsWith(/SCANSION_TOKEN/));
  const { stdout } = await place.scansion(['jobs', '--json'], {
    env: { ...remote, SCANSION_TOKEN: `${place.token}\r\n` },
  }).done;
  expect(JSON.parse(stdout)).toMatchObject([{ name: job.name, state: 'succeeded' }]);
});

test('a runner token reports jobs and reads nothing, until it is revoked', async (context) => {
  const place = emptyPlace(context);
  await place.serve();
  const env = {
    SCANSION_TOKEN: (await place.scansion(['token', 'create', 'node', '--role', 'Runner']).done).stdout.trim(),
  };
  const job = place.job(['true'], { env });
  await job.done;
  expect((await job.show()).state).toBe('succeeded');
  expect((await place.scansion(['jobs'], { env }).done).code).toBe(1);
  expect((await place.scansion(['token', 'list']).done).stdout).toMatch(/node +runner/);
  await place.scansion(['token', 'revoke', 'node']).done;
  expect((await place.job(['true'], { env }).done).stderr).toMatch(/token/);
});

test('a taken port, and a second server for one home', async (context) => {
  const place = emptyPlace(context);
  const squatter = createServer().listen(0, '127.0.0.1');
  context.onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  const port = String(squatter.address().port);
  expect(await place.scansion(['serve', '--port', port]).done).toMatchObject(failsWith(new RegExp(`${port}.*--port`)));
  writeFileSync(place.path('home/port'), port);
  await place.job(['true']).done;
  expect(place.url).not.toContain(port);
  expect(await place.scansion(['serve']).done).toMatchObject(failsWith(/already runs at http.*scansion stop/));
});

test('an unwritable home is named, and the job still runs', async (context) => {
  const place = emptyPlace(context);
  writeFileSync(place.path('file'), '');
  const env = { SCANSION_HOME: place.path('file/home') };
  expect(await place.scansion(['serve'], { env }).done).toMatchObject(failsWith(/Cannot write.*SCANSION_HOME/));
  const alone = await place.job(['sh', '-c', 'exit 6'], { env }).done;
  expect(alone).toMatchObject({ code: 6, stderr: expect.stringContaining('SCANSION_HOME') });
  await place.serve();
  const job = place.job(['true'], { env: { ...env, SCANSION_URL: place.url, SCANSION_TOKEN: place.token } });
  await job.done;
  expect((await job.show()).state).toBe('succeeded');
});

test('mistyped commands get messages, and names stay text in a terminal', async (context) => {
  const place = emptyPlace(context);
  await place.serve();
  for (const [args, message] of [
    [['run'], /Give the command/],
    [['run', '--label', 'x', '--', 'true'], /KEY=VALUE/],
    [['shwo', 'x'], /Did you mean show/],
    [['show', 'nothing'], /nothing/],
    [['wait', ''], /1 to 200 characters/],
    [['jobs', '--state', 'done'], /Choose from/],
    [['serve', '--port', 'http'], /0 for any free port/],
  ]) {
    expect(await place.scansion(args).done).toMatchObject(failsWith(message));
  }
  await place.scansion(['run', '--name', 'a/b \x1b[2J', '--', 'true']).done;
  expect((await place.scansion(['jobs']).done).stdout).toContain('a/b \\u001b[2J');
  expect((await place.scansion(['show', 'a/b \x1b[2J']).done).stdout).toContain('Succeeded');
});
