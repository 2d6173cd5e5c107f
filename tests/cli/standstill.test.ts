// Jobs that are stopped, and jobs that have no starter to obey.
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { emptyPlace, servedPlace } from '../support/vitest.ts';

const place = servedPlace();

/** A shell that waits for a child, and the pids of both. */
async function startFamily(context, options = {}) {
  const job = place.job(['sh', '-c', 'env -i sleep 300 & echo $$ $!; wait'], options);
  await job.says('\n');
  await expect.poll(job.show).toMatchObject({ processes: { length: 2 } });
  const [shell, child] = job.stdout.trim().split(' ').map(Number);
  context.onTestFinished(() => void (isAlive(child) && process.kill(child, 'SIGKILL')));
  return { job, shell, child };
}

test('a job whose working process is stopped is called stopped, until it is continued', async (context) => {
  const job = place.job(['sh', '-c', 'sh -c "echo \\$\\$; exec sleep 300"; true']);
  await job.says('\n');
  const child = Number(job.stdout);
  context.onTestFinished(() => void process.kill(child, 'SIGKILL'));
  process.kill(child, 'SIGSTOP');
  const headline = { text: expect.stringContaining(`kill -CONT ${child}`) };
  await expect.poll(job.show).toMatchObject({ state: 'running', stopped: true, paused: false, headline });
  expect((await place.scansion(['jobs', job.name]).done).stdout).toMatch(/ stopped /);
  process.kill(child, 'SIGCONT');
  await expect.poll(job.show).toMatchObject({ stopped: false });
  await place.post(`/jobs/${job.name}/pause`);
  await expect.poll(job.show).toMatchObject({ paused: true, processes: [{ doing: 'stopped' }, {}], stopped: false });
});

test('a job that is stopped with its starter, as by Ctrl-Z, is called stopped, and a cancel waits for it', async (context) => {
  const { job, child } = await startFamily(context, { detached: true });
  process.kill(-job.pid, 'SIGSTOP');
  const text = expect.stringContaining('Ctrl-Z');
  await expect.poll(job.show).toMatchObject({ stopped: true, headline: { text } });
  await expect
    .poll(() => place.get('/overview'))
    .toMatchObject({ concerns: expect.arrayContaining([expect.objectContaining({ name: job.name, text })]) });
  const cancel = await place.scansion(['cancel', job.name]).done;
  expect(cancel).toMatchObject({ code: 0, stderr: expect.stringContaining('may still run') });
  expect(isAlive(child)).toBe(true);
  process.kill(-job.pid, 'SIGCONT');
  await job.done;
  await expect.poll(job.show).toMatchObject({ state: 'cancelled', exitCode: 143, headline: { tone: 'info' } });
});

test('cancel ends what a killed starter left running, and no other job', async (context) => {
  const [{ job, shell, child }, other] = await Promise.all([startFamily(context), startFamily(context)]);
  job.child.kill('SIGKILL');
  await expect.poll(job.show).toMatchObject({ state: 'lost' });
  expect(await place.scansion(['cancel', job.name]).done).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('cancelled'),
    stderr: '',
  });
  expect([shell, child, other.child].map(isAlive)).toEqual([false, false, true]);
  expect(await job.show()).toMatchObject({ state: 'cancelled', exitCode: null });
  expect((await place.call(`DELETE /jobs/${job.name}`)).body).toEqual({ ok: true });
});

test('a job that a backup has as running is cancelled and removed there, and the real one runs on', async (context) => {
  const { job, child } = await startFamily(context);
  const copy = emptyPlace(context);
  mkdirSync(copy.home, { mode: 0o700 });
  expect(await place.scansion(['backup', `${copy.home}/scansion.duckdb`]).done).toMatchObject({ code: 0 });
  await copy.serve();
  expect(await copy.get(`/jobs/${job.name}`)).toMatchObject({ state: 'running', connected: false });
  expect((await copy.scansion(['jobs', job.name]).done).stdout).toContain('its starter is out of touch');
  expect(await copy.scansion(['cancel', job.name]).done).toMatchObject({ code: 0 });
  expect((await copy.call(`DELETE /jobs/${job.name}`)).body).toEqual({ ok: true });
  expect([isAlive(child), (await job.show()).state]).toEqual([true, 'running']);
});
