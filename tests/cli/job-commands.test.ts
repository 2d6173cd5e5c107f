import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const command = (...args) => place.scansion(args).done;
/** Runs until the file of its name exists. */
const waitingFor = (file, then = '') => ['sh', '-c', `echo began; until [ -e ${file} ]; do sleep 0.05; done; ${then}`];

test('a job with no name is called after its script', async () => {
  writeFileSync(place.path('tidy-up.sh'), 'exit 0');
  await command('run', '--', 'bash', '-e', './tidy-up.sh');
  expect(await place.get('/jobs/tidy-up.sh')).toMatchObject({ state: 'succeeded' });
});

test('`jobs` takes several terms, and shows what tells runs of one name apart', async () => {
  await command('run', '--name', 'mesh', '--label', 'branch=main', '--', 'true', '--fast', '--size', '10');
  await command('run', '--name', 'mesh', '--label', 'branch=fix', '--', 'true', '--fast', '--size', '20');
  const [head, ...rows] = (await command('jobs', 'mesh')).stdout.trim().split('\n');
  expect(head).toMatch(/NAME +RUN +STATE +STARTED/);
  expect(rows).toEqual([
    expect.stringMatching(/mesh +branch=fix --size 20 +succeeded +\d\d-\d\d \d\d:\d\d:\d\d/),
    expect.stringMatching(/mesh +branch=main --size 10 +succeeded/),
  ]);
  const found = JSON.parse((await command('jobs', 'BRANCH=fix', 'mesh', '--json')).stdout);
  expect(found).toMatchObject([{ labels: { branch: 'fix' } }]);
  expect((await command('jobs', 'mesh branch=none')).stdout).toBe('No job matches.\n');
});

test('`logs` gives all the output, unchanged, and stops when nobody reads it', async () => {
  // More than one answer holds, at less than the rate that is kept.
  const script = 'for i in 1 2 3; do seq -f "żółć %g 🙂" 8000; sleep 1; done; printf "\\033]0;title\\007"';
  const job = place.job(['sh', '-c', script], { flags: ['--log'] });
  const { stdout } = await job.done;
  expect(stdout.length).toBeGreaterThan(256 * 1024);
  const logged = await command('logs', job.name);
  expect([logged.code, logged.stderr, logged.stdout === stdout]).toEqual([0, '', true]);
  expect(await place.bash(`"$S" logs ${job.name} | head -1`).done).toMatchObject({ stdout: 'żółć 1 🙂\n', stderr: '' });
  const inTerminal = await place.bash(`script -qec '"$S" logs ${job.name}' /dev/null | tail -1`).done;
  expect(inTerminal.stdout).toBe('\\u001b]0;title\\u0007');
});

test('`logs --follow` prints as the job does, and ends with it', async () => {
  const job = place.job(waitingFor('go-on', 'echo ended'), { flags: ['--log'] });
  await expect.poll(job.show).toMatchObject({ state: 'running' });
  const logs = place.scansion(['logs', job.name, '--follow']);
  await logs.says('began');
  writeFileSync(place.path('go-on'), '');
  expect(await logs.done).toMatchObject({ code: 0, stdout: 'began\nended\n' });
});

test('`logs` says why a job has none', async () => {
  const job = place.job(['true']);
  await job.done;
  expect(await command('logs', job.name)).toMatchObject({ code: 1, stderr: expect.stringContaining('--log') });
});

test("`show` has the end of a failed job's output", async () => {
  const script = 'seq 100 140; printf "5%%\\r90%%\\n\\033[31mno such mesh\\033[0m\\n"; exit 4';
  const job = place.job(['sh', '-c', script], { flags: ['--log'] });
  await job.done;
  expect((await command('show', job.name)).stdout).toMatch(
    /scansion logs \w+\)\n {2}133\n.*\n {2}90%\n {2}no such mesh\n/s,
  );
});

test('`wait` waits for all, and exits with the first status that is not 0', async () => {
  const jobs = [['true'], ['sh', '-c', 'exit 3'], waitingFor('last', 'exit 5')].map((argv) => place.job(argv));
  for (const job of jobs) await expect.poll(job.show).toHaveProperty('state');
  const names = jobs.map(({ name }) => name);
  expect(await command('wait', ...names, 'misspelt')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('misspelt'),
  });
  const wait = place.scansion(['wait', ...names]);
  await expect.poll(() => wait.stderr).toContain('exit code 3');
  writeFileSync(place.path('last'), '');
  expect(await wait.done).toMatchObject({ code: 3, stderr: expect.stringContaining('exit code 5') });
});

test('a queued job has no start and no figures', async () => {
  await command('submit', '--name', 'waits', '--', 'true');
  expect((await command('jobs', 'waits')).stdout).toMatch(/ queued +– +– +– +– /);
  expect((await command('show', 'waits')).stdout).not.toContain('of CPU');
});
