// A second machine that shares the home. It has a name and process ids of its own.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { test } from 'vitest';
import { need } from '../support/programs.ts';
import { emptyPlace } from '../support/vitest.ts';

const UNSHARE = ['--map-root-user', '--uts', '--pid', '--fork', '--kill-child', '--mount-proc'];
/** Its locks succeed, and no other machine sees them. */
const LOCAL_LOCKS = 'int flock(int fd, int operation) { return 0; }';

function secondNode(context, place, { hasLocalLocks = false } = {}) {
  need(context, 'unshare', 'util-linux');
  if (spawnSync('unshare', [...UNSHARE, 'true']).status !== 0) context.skip('needs user namespaces');
  if (hasLocalLocks) {
    need(context, 'cc', 'gcc');
    execFileSync('cc', ['-shared', '-fPIC', '-xc', '-', '-o', place.path('locks.so')], { input: LOCAL_LOCKS });
  }
  const env = hasLocalLocks ? { LD_PRELOAD: place.path('locks.so') } : {};
  return (line: string) => place.start('unshare', [...UNSHARE, 'sh', '-c', `hostname login2; ${line}; exit`], { env });
}

const spoolsOf = (place) => readdirSync(place.path('home/spool')).filter((name) => !name.startsWith('.'));

function age(path: string, seconds: number): void {
  const then = new Date(Date.now() - seconds * 1000);
  utimesSync(path, then, then);
}

/** The server has looked at every spool once it has delivered one that was left after this call. */
async function letServerLook({ expect }, place) {
  const left = place.job(['true'], { env: { SCANSION_TOKEN: 'wrong' } });
  await left.done;
  await expect.poll(left.show).toMatchObject({ state: 'succeeded' });
}

test.concurrent('every command names the node that has the server, and its advice works', async (context) => {
  const { expect } = context;
  const place = emptyPlace(context);
  const there = secondNode(context, place);
  const server = await place.serve();
  const commands = ['jobs', 'open', 'serve', 'stop', 'submit -- true'];
  for (const result of await Promise.all(commands.map((command) => there(`$S ${command}`).done))) {
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`\`ssh ${hostname()}\``) });
    expect(result.stderr).toContain('scansion serve --host 0.0.0.0');
  }
  const ran = await there('$S run --name far -- sh -c "exit 3"').done;
  expect(ran).toMatchObject({ code: 3, stderr: expect.stringMatching(/^[^\n]*ssh .* when it has ended\.\n$/) });
  await expect.poll(() => place.get('/jobs/far')).toMatchObject({ exitCode: 3, host: 'login2' });

  age(place.path('home/server.json'), 30);
  await expect.poll(() => Date.now() - statSync(place.path('home/server.json')).mtimeMs).toBeLessThan(20_000);

  await place.scansion(['stop']).done;
  await server.done;
  const { port } = new URL(server.stdout);
  await place.serve({ port, flags: ['--node-url', `http://localhost:${port}`] });
  const [, advice] = (await there('$S jobs').done).stderr.match(/`(export SCANSION_URL=.*?)`/);
  expect((await there(`${advice}; $S jobs`).done).stdout).toContain('far');
});

test.concurrent("a dead node's server is replaced once its record has lapsed", async (context) => {
  const { expect } = context;
  const place = emptyPlace(context);
  const far = secondNode(context, place)('$S serve --port 0');
  await far.says('http://');
  const record = place.read('home/server.json');
  // The server renews only a record of its own, so this one lapses while the store is still locked.
  writeFileSync(place.path('home/server.json'), JSON.stringify({ ...JSON.parse(record), pid: 0 }));
  age(place.path('home/server.json'), 61);
  expect((await place.scansion(['serve']).done).stderr).toContain('`ssh login2`');
  far.child.kill('SIGKILL');
  await far.done;
  age(place.path('home/server.json'), 30);
  expect((await place.scansion(['serve']).done).stderr).toMatch(/runs on login2.*gone quiet/);
  age(place.path('home/server.json'), 61);
  const server = await place.serve();

  // As if this one had been stopped for as long.
  writeFileSync(place.path('home/server.json'), place.read('home/server.json').replace(hostname(), 'login2'));
  expect((await server.done).stderr).toContain('login2 has taken over');
});

test.concurrent("where locks are local to a node, a running job's spool is left to it", async (context) => {
  const { expect } = context;
  const place = emptyPlace(context);
  const there = secondNode(context, place, { hasLocalLocks: true });
  await place.serve();
  const job = there(`$S run --name far -- sh -c 'echo started; read _; exit 3'`);
  await job.says('started');
  const [spool] = spoolsOf(place);
  // Nor is one damaged whose first line has yet to get here.
  writeFileSync(place.path('home/spool/new.abcdef.spool'), '');
  await letServerLook(context, place);
  expect(spoolsOf(place)).toEqual(expect.arrayContaining([spool, 'new.abcdef.spool']));
  expect(await place.get('/jobs/far')).toMatchObject({ error: { code: 'not-found' } });
  job.child.stdin.end('\n');
  await expect.poll(() => place.get('/jobs/far')).toMatchObject({ state: 'failed', exitCode: 3 });
});

test.concurrent('there, a job that is silent for an hour is lost, and whole again if it goes on', async (context) => {
  const { expect } = context;
  const place = emptyPlace(context);
  const there = secondNode(context, place, { hasLocalLocks: true });
  await place.serve();
  const suspended = 'sleep 1.5; kill -STOP $PPID; echo stopped; read _; kill -CONT $PPID; exit 3';
  const job = there(`$S run --name far -- sh -c '${suspended}'`);
  await job.says('stopped');
  const [spool] = spoolsOf(place);
  age(place.path(`home/spool/${spool}`), 3700);
  await expect.poll(() => spoolsOf(place)).toEqual([`${spool}.silent`]);
  expect(await place.get('/jobs/far')).toMatchObject({ state: 'lost' });
  job.child.stdin.end('\n');
  await expect.poll(() => place.get('/jobs/far')).toMatchObject({ state: 'failed', exitCode: 3 });
  await expect.poll(() => spoolsOf(place)).toEqual([]);
});

test.concurrent("where locks are seen across nodes, a killed starter's spool is delivered at once", async (context) => {
  const { expect } = context;
  const place = emptyPlace(context);
  const there = secondNode(context, place);
  await place.serve();
  const job = there(`$S run --name far -- sh -c 'echo started; read _'`);
  await job.says('started');
  await letServerLook(context, place);
  job.child.kill('SIGKILL');
  await expect.poll(() => place.get('/jobs/far')).toMatchObject({ state: 'lost' });
  await expect.poll(() => spoolsOf(place)).toEqual([]);
});
