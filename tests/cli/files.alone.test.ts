// Files that travel with the pool's jobs, through the server. An agent takes jobs only on an idle host.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { gate, submitFrom } from '../support/gates.ts';
import { emptyPlace } from '../support/vitest.ts';

const place = emptyPlace({ onTestFinished: afterAll });
const say = (...args) => place.scansion(args).done;

beforeAll(async () => {
  await place.serve();
  const token = (await place.scansion(['token', 'create', 'far', '--role', 'agent']).output()).trim();
  place.scansion(['agent', '--name', 'far', '--cores', '4'], {
    env: { SCANSION_HOME: place.path('far'), SCANSION_URL: place.url, SCANSION_TOKEN: token },
  });
  await vi.waitUntil(async () => (await place.get('/hosts')).hosts[0]?.state === 'idle', {
    timeout: 80_000,
    interval: 100,
  });
});

test('a job file sends a folder, and its results are in place by the time that the job has ended', async () => {
  const bytes = randomBytes(5 << 20);
  mkdirSync(place.path('in'));
  writeFileSync(place.path('in/big'), bytes);
  writeFileSync(place.path('solve'), '#!/bin/sh\nmkdir out; cp in/big "out/$NAME"; touch unasked; exit 2\n', {
    mode: 0o755,
  });
  writeFileSync(
    place.path('job.yaml'),
    '\uFEFFcommand: ./solve\r\nSend: in\r\nfetch: [./out/, absent]\r\nenv: { NAME: copy }\r\n',
  );
  const id = await submitFrom(place, ['-f', 'job.yaml']);
  await expect.poll(async () => (await place.get(`/jobs/${id}`)).state, { interval: 5 }).toBe('failed');
  expect(readFileSync(place.path('out/copy')).equals(bytes)).toBe(true);
  expect(await say('wait', id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nothing to fetch at absent'),
  });
  expect(readdirSync(place.directory).filter((name) => /^\.scansion|unasked/.test(name))).toEqual([]);
  expect(['far/work', 'home/files/jobs'].flatMap((folder) => readdirSync(place.path(folder)))).toEqual([]);
});

test('a server that cannot write where they belong keeps them for `wait` and `fetch`', async () => {
  const submit = async (name) =>
    (
      await place.post('/jobs', {
        job: { command: ['sh', '-c', `echo made >${name}`], fetch: name },
        from: place.directory,
      })
    ).id;
  const ids = [await submit('waited'), await submit('fetched')];
  for (const id of ids)
    await expect
      .poll(() => place.get(`/jobs/${id}`))
      .toMatchObject({ state: 'succeeded', submission: { files: { fetched: { state: 'kept' } } } });
  expect(existsSync(place.path('waited'))).toBe(false);
  expect([(await say('wait', ids[0])).code, place.read('waited')]).toEqual([0, 'made\n']);
  expect([(await say('fetch', ids[1], '--to', 'elsewhere')).stdout, place.read('elsewhere/fetched')]).toEqual([
    'fetched\n',
    'made\n',
  ]);
  expect((await say('fetch', ids[1])).stderr).toContain('put in place already');
});

test('files that cannot land are kept, and `wait` fails and says why', async () => {
  mkdirSync(place.path('taken'));
  const id = await submitFrom(place, ['--fetch', 'taken', '--', 'touch', 'taken']);
  expect(await say('wait', id)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/there already, as a folder.*scansion fetch/),
  });
});

test.for([
  [['--send', 'absent'], 'Cannot send absent'],
  [['--fetch', '../up'], "is not a path from the job's directory"],
  [['--fetch', '/etc'], "is not a path from the job's directory"],
])('%j is refused', async ([flags, message]) => {
  expect(await say('submit', ...flags, '--', 'true')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
});

test('files that are due while the server is dead arrive once it is back', async () => {
  const { command, starts, open } = gate(place, 0, 'echo late >late');
  const id = await submitFrom(place, ['--fetch', 'late', ...command]);
  await expect.poll(starts).toBe(1);
  place.server.child.kill('SIGKILL');
  await place.server.exited;
  open();
  await expect.poll(() => readdirSync(place.path('far/work')).join()).toContain('.fetched.tar');
  await place.serveAgain();
  expect([(await say('wait', id)).code, place.read('late')]).toEqual([0, 'late\n']);
});

test('what the job left alone does not come back over later edits, an odd name does, and no rerun runs outside its folder', async () => {
  mkdirSync(place.path('project'));
  for (const name of ['kept', 'changed']) writeFileSync(place.path(`project/${name}`), 'old');
  const { command, open } = gate(place, 0, `printf new >project/changed; touch "$(printf 'project/caf\\351')"`);
  const id = await submitFrom(place, ['--send', 'project', '--fetch', 'project', ...command]);
  writeFileSync(place.path('project/kept'), 'edited');
  open();
  await place.scansion(['wait', id]).output();
  expect(['kept', 'changed', 'caf%E9'].map((name) => place.read(`project/${name}`))).toEqual(['edited', 'new', '']);

  writeFileSync(Buffer.from(place.path('project/\xff'), 'latin1'), '');
  expect((await say('submit', '--send', 'project', '--', 'true')).stderr).toContain(
    'project/%FF: its name is not UTF-8',
  );
  const scratch = await submitFrom(place, ['--fetch', 'none', '--', './absent']);
  expect(await say('wait', scratch)).toMatchObject({ code: 127, stderr: expect.stringContaining('absent') });
  expect((await say('rerun', scratch)).stderr).toContain('since it ran in a scratch folder');
});
