// A home that cannot be trusted, and none at all.
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { findExposure } from '@scansion/client/home-folder';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { emptyPlace, scratchFolder } from '../support/vitest.ts';

function scratch(context) {
  const directory = scratchFolder(context);
  return { path: (name: string) => join(directory, name) };
}

function makeFolders(place, modes: Record<string, number>) {
  for (const [name, mode] of Object.entries(modes)) {
    mkdirSync(place.path(name), { recursive: true });
    chmodSync(place.path(name), mode);
  }
}

test.for([
  [{ 'a/home': 0o755 }, undefined],
  [{ 'a/home': 0o775 }, 'a/home'],
  [{ 'a/home': 0o755, 'a/home/cache': 0o777 }, 'a/home/cache'],
  [{ 'a/home': 0o700, 'a/home/cache': 0o777 }, undefined],
  [{ '.': 0o755, a: 0o777, 'a/home': 0o700 }, 'a'],
  [{ '.': 0o755, a: 0o777 }, 'a'],
  [{ '.': 0o700, a: 0o777 }, undefined],
  [{ '.': 0o755, a: 0o1777 }, undefined],
  [{ '.': 0o755, a: 0o2775 }, undefined],
])('with the modes %o, the folder to close is %s', ([modes, open], context) => {
  const place = scratch(context);
  makeFolders(place, modes);
  expect(findExposure(place.path('a/home'))?.chmod[1]).toBe(open && place.path(open));
});

test('a folder that all users share is refused, with no advice to close it', (context) => {
  const place = scratch(context);
  makeFolders(place, { shared: 0o1777 });
  expect(findExposure(place.path('shared'))).toEqual({ cause: `other users can write to ${place.path('shared')}` });
});

test("a home is judged by where its link leads, and by its owner and its files' owners", (context) => {
  if (process.getuid() !== 0) context.skip('needs root, to give files to a second user');
  const place = scratch(context);
  makeFolders(place, { '.': 0o755, open: 0o777, 'open/home': 0o700, own: 0o700, theirs: 0o700 });
  symlinkSync('open/home', place.path('link'));
  expect(findExposure(place.path('link')).chmod).toEqual(['o-w', place.path('open')]);
  writeFileSync(place.path('own/server.json'), '');
  for (const name of ['own/server.json', 'theirs']) chownSync(place.path(name), 65534, 65534);
  for (const name of ['own', 'theirs']) expect(findExposure(place.path(name)).cause).toMatch(/another user/);
});

test('a home that others can write to is neither believed nor written to, and the job runs', async (context) => {
  const place = emptyPlace(context);
  let calls = 0;
  const planted = createServer((socket) => socket.destroy(void calls++));
  context.onTestFinished(() => void planted.close());
  await once(planted.listen(0, '127.0.0.1'), 'listening');
  makeFolders(place, { home: 0o777, tmp: 0o700 });
  const record = { url: `http://127.0.0.1:${planted.address().port}`, pid: process.pid, startTicks: null };
  writeFileSync(place.path('home/server.json'), JSON.stringify(record));
  const stderr = expect.stringMatching(/^scansion: The home .* is refused: other users can write.*chmod go-w[^\n]*\n$/);
  const env = { TMPDIR: place.path('tmp') };

  const job = ['run', '--', 'sh', '-c', 'echo ran; exit 6'];
  const light = [join(ROOT, 'dist/scansion-starter.cjs'), ...job];
  for (const run of [place.scansion(job, { env }), place.start(process.execPath, light, { env })]) {
    expect(await run.done).toMatchObject({ code: 6, stdout: 'ran\n', stderr });
  }
  const refused = ['serve', 'open', 'jobs', 'stop', 'agent'].map((command) => place.scansion([command], { env }).done);
  for (const result of await Promise.all(refused)) expect(result).toMatchObject({ code: 1, stderr });
  expect([calls, readdirSync(place.home)]).toEqual([0, ['server.json']]);

  const served = emptyPlace(context);
  await served.serve();
  const remote = { ...env, SCANSION_URL: served.url, SCANSION_TOKEN: served.token };
  await place.scansion(job, { env: remote }).done;
  expect(JSON.parse((await place.scansion(['jobs', '--json'], { env: remote }).done).stdout)).toMatchObject([
    { exitCode: 6 },
  ]);
  expect(readdirSync(place.home)).toEqual(['server.json']);
  rmSync(place.path('home/server.json'));
});

test('with no HOME and no passwd entry, a job runs and is kept', async (context) => {
  need(context, 'unshare', 'util-linux');
  const place = emptyPlace(context);
  const env = { HOME: undefined, SCANSION_HOME: undefined, TMPDIR: place.directory };
  const script = `$S run --name nameless -- sh -c 'echo "[$HOME]"; exit 6'; echo $?; $S show nameless --json; $S stop >&2`;
  const user = ['--map-user=54321', '--map-group=54321'];
  if ((await place.start('unshare', [...user, 'true']).done).code !== 0) context.skip('needs user namespaces');
  const { stdout, stderr } = await place.start('unshare', [...user, 'sh', '-c', script], { env }).done;
  expect(stdout, stderr).toMatch(/^\[\]\n6\n\{/);
  expect(JSON.parse(stdout.slice(stdout.indexOf('{')))).toMatchObject({ user: 'uid 54321', exitCode: 6 });
  expect(readdirSync(place.path('scansion-home-54321'))).toContain('scansion.duckdb');
});
