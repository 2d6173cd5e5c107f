// Real agents and real jobs. An agent takes jobs only on an idle host, so these run while no other test does.
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { need } from '../support/programs.ts';
import { MiB, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const hostNamed = async (name) => (await place.get('/hosts')).hosts.find((host) => host.name === name);
const stateOf = (name) => expect.poll(async () => (await hostNamed(name))?.state);
const shows = (id) => expect.poll(() => place.get(`/jobs/${id}`));

async function startAgent(name, env = {}) {
  const agent = place.scansion(['agent', '--name', name, '--memory', '1G'], { env });
  onTestFinished(async () => {
    agent.child.kill('SIGKILL');
    await agent.exited;
  });
  await stateOf(name).toBe('idle');
  return agent;
}

async function submit(host, ...args) {
  const { stdout, stderr, code } = await place.scansion(['submit', '--require', `host.name == "${host}"`, ...args])
    .done;
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

/** It notes each start, and runs until its gate exists. */
const gated = (name) => ['--', 'sh', '-c', `echo start >>${name}.log; until [ -e ${name}.gate ]; do sleep 0.05; done`];

async function expectToEndOnce(id, name) {
  writeFileSync(place.path(`${name}.gate`), '');
  expect((await place.scansion(['wait', id]).done).code).toBe(0);
  expect(place.read(`${name}.log`)).toBe('start\n');
}

test('a job file runs on an agent, and its second run has learned its needs', async () => {
  await startAgent('one');
  writeFileSync(place.path('job.yaml'), '\uFEFFname: greet\r\ncommand: sh -c "echo hello; sleep 1"\r\n');
  const id = await submit('one', '-f', 'job.yaml');
  await place.scansion(['wait', id]).done;
  expect(await place.get(`/jobs/${id}`)).toMatchObject({ state: 'succeeded', host: 'one', match: { chosen: 'one' } });
  expect((await place.get(`/jobs/${id}/output`)).text).toBe('hello\n');
  expect((await place.scansion(['hosts']).done).stdout).toMatch(/^one +(idle|busy)/m);
  expect(await submit('one', '-f', 'job.yaml', '--dry-run')).toContain('from earlier runs');
});

test('a job gets its variables and knob values, and a secret among them is shown masked', async () => {
  await startAgent('set');
  const script = 'echo "$GREETING $API_KEY" >said; yes 0.3 | xargs -P 2 -n 1 sleep';
  const flags = ['--env', 'GREETING=a b=c', '--env', 'API_KEY=s3cr3t-value', '--set', 'workers=4'];
  const id = await submit('set', ...flags, '--', 'sh', '-c', script);
  await shows(id).toMatchObject({ knobs: expect.arrayContaining([expect.objectContaining({ value: 4 })]) });
  expect(place.read('said')).toBe('a b=c s3cr3t-value\n');
  expect((await place.get(`/jobs/${id}`)).submission.spec.env).toEqual({ GREETING: 'a b=c', API_KEY: '***' });
  await place.scansion(['cancel', id]).done;
});

test('submit loads neither fetch nor the schemas, which would make it heavier than run', async () => {
  const report = 'process.on("exit", () => console.error(...process.moduleLoadList, ...Object.keys(require.cache)))';
  writeFileSync(place.path('loaded.cjs'), report);
  const env = { NODE_OPTIONS: `--require ${place.path('loaded.cjs')}` };
  const { code, stderr } = await place.scansion(['submit', '--dry-run', '--', 'true'], { env }).done;
  expect([code, stderr]).toEqual([0, expect.stringContaining('NativeModule http ')]);
  expect(stderr).not.toMatch(/undici|koffi|dist\/(server|agent|wire)\.js/);
});

test('a bad job file or size is refused with its place, and nothing is queued', async () => {
  const before = (await place.get('/jobs')).total;
  writeFileSync(place.path('bad.yaml'), 'command: [solve]\nmem: 4G\n');
  expect((await place.scansion(['submit', '-f', 'bad.yaml']).done).stderr).toMatch(/bad.yaml:2:1: .*memory/);
  expect((await place.scansion(['submit', '--memory', '4', '--', 'true']).done).code).toBe(1);
  expect((await place.get('/jobs')).total).toBe(before);
});

test('a command that the host lacks fails as in a shell', async () => {
  await startAgent('bare');
  const id = await submit('bare', '--', 'no-such-program');
  expect((await place.scansion(['wait', id]).done).code).toBe(127);
  expect((await place.get(`/jobs/${id}`)).headline.text).toContain('no-such-program');
});

test('an agent that is killed mid-job loses no job, and runs none twice', async () => {
  const agent = await startAgent('killed');
  const id = await submit('killed', ...gated('killed'));
  await shows(id).toMatchObject({ state: 'running' });
  agent.child.kill('SIGKILL');
  await stateOf('killed').toBe('contact-lost');
  await startAgent('killed');
  expect((await hostNamed('killed')).jobs).toMatchObject([{ id }]);
  await expectToEndOnce(id, 'killed');
});

test('an agent that is cut off mid-job is reconciled when its link returns', async () => {
  const sockets = new Set();
  let isCut = false;
  const relay = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(new URL(place.url).port, '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await new Promise((resolve) => relay.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void relay.close());
  const url = `http://127.0.0.1:${relay.address().port}`;
  await startAgent('cut', { SCANSION_URL: url, SCANSION_TOKEN: place.token, SCANSION_HOME: place.path('far') });
  const id = await submit('cut', ...gated('cut'));
  await shows(id).toMatchObject({ state: 'running', connected: true });
  isCut = true;
  for (const socket of sockets) socket.destroy();
  await stateOf('cut').toBe('contact-lost');
  await shows(id).toMatchObject({ state: 'running', connected: false });
  writeFileSync(place.path('cut.gate'), '');
  isCut = false;
  await expectToEndOnce(id, 'cut');
  await expect.poll(() => hostNamed('cut')).toMatchObject({ state: 'idle', jobs: [] });
});

test('a job that dies of memory is retried with more', async (context) => {
  need(context, 'python3');
  await startAgent('tight');
  if (!(await hostNamed('tight')).enforces.memory) context.skip('needs the right to make a memory cgroup');
  const id = await submit('tight', '--memory', '64M', '--', 'python3', '-c', 'data = b"x" * (90 << 20)');
  expect((await place.scansion(['wait', id]).done).code).toBe(0);
  expect((await place.get(`/jobs/${id}`)).submission.attempts).toMatchObject([
    { diedOfMemory: true, allocation: { memoryBytes: 64 * MiB }, enforced: { memory: true } },
    { diedOfMemory: false, allocation: { memoryBytes: 128 * MiB, cores: 1 } },
  ]);
});

test('a sweep runs through the pool, and a submitted job is submitted again with its fix', async () => {
  await startAgent('again');
  const words = ['sweep', '--on', 'pool', '--vary', 'WORD=a,b', '--repeat', '1', '--json', '--', 'printenv', 'WORD'];
  const { settings, host } = JSON.parse(await place.scansion(words).output());
  expect([host, (await place.get(`/jobs/${settings[1].jobs[0]}/output`)).text]).toEqual(['again', 'b\n']);

  const before = await submit('again', '--', 'sh', '-c', 'seq 28 | xargs -P 1 -n 1 sh -c "sleep 0.25"');
  await place.scansion(['wait', before]).done;
  const { id } = await place.post(`/jobs/${before}/rerun`, { fix: true });
  await shows(id).toMatchObject({ host: 'again', reruns: [{ before, verdict: 'helped' }] });
});
