import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { MICRO_BENCHMARKS } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { agentRig, CPUS, TOKEN, untilExists } from '../support/agent-rig.ts';
import { ROOT } from '../support/paths.ts';
import { isAlive } from '../support/processes.ts';
import { need } from '../support/programs.ts';

const CPU = String(CPUS.at(-1));
const application = (name, script, round = 0) => ({ name, command: ['sh', '-c', script], directory: null, round });
/** Leaves a process in a session of its own, and writes its pid. */
const STRAY = '(setsid sleep 60 & echo $! > pid.new; mv pid.new pid)';

async function strayOf(place) {
  await expect.poll(() => existsSync(place.path('pid'))).toBe(true);
  const pid = Number(place.read('pid'));
  rmSync(place.path('pid'));
  return pid;
}

test("a job's load is ours, also in brief children and after a restart; an outsider's is the owner's", async (context) => {
  need(context, 'taskset', 'util-linux');
  const rig = await agentRig(context);
  const first = await rig.joinAgent(['--cpus', CPU]);
  const brief = "sh -c 'i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done'";
  await rig.launch(rig.order(['timeout', '60', 'sh', '-c', `while [ ! -e go ] && [ -d "$PWD" ]; do ${brief}; done`]));
  await expect.poll(() => rig.loads.at(-1).load.poolCpu).toBeGreaterThan(0.5);
  first.child.kill('SIGKILL');
  await first.exited;
  await rig.joinAgent(['--cpus', CPU]);
  await expect.poll(() => rig.loads.at(-1)).toSatisfy(({ state, load }) => state === 'idle' && load.poolCpu > 0.5);
  writeFileSync(rig.place.path('go'), '');

  const outsider = rig.place.start('taskset', ['-c', CPU, 'timeout', '60', 'sh', '-c', 'while :; do :; done']);
  await expect.poll(() => rig.loads.at(-1).state).toBe('busy');
  rig.socket.emit('plan', { microRound: 0, applications: [] });
  await expect.poll(() => rig.benchmarks.at(-1)).toEqual({ results: [], running: null, due: [...MICRO_BENCHMARKS] });
  outsider.child.kill();
  await expect.poll(() => rig.loads.at(-1).state).toBe('idle');
});

test("load that the server says is the pool's overhead is not the owner's", async (context) => {
  need(context, 'taskset', 'util-linux');
  const rig = await agentRig(context);
  await rig.joinAgent(['--cpus', CPU]);
  const telling = setInterval(() => rig.socket.emit('overhead', 0.25), 100);
  context.onTestFinished(() => clearInterval(telling));
  const outsider = rig.place.start('taskset', ['-c', CPU, 'timeout', '60', 'sh', '-c', 'while :; do :; done']);
  context.onTestFinished(() => void outsider.child.kill());
  await expect.poll(() => rig.loads.at(-1).load.poolCpu).toBeGreaterThan(0.6);
});

test('benchmarks run, are cached, give way to the owner and to a job, and leave nothing behind', async (context) => {
  need(context, 'taskset', 'util-linux');
  const rig = await agentRig(context);
  const { place } = rig;
  const plan = (...applications) => rig.socket.emit('plan', { microRound: 0, applications });
  const resultOf = (name) => rig.benchmarks.at(-1)?.results.find((result) => result.name === name);
  const first = await rig.joinAgent(['--cpus', CPU]);
  plan(application('good', `env > env; ${STRAY}`), application('bad', 'echo no input >&2; exit 9'));
  await expect.poll(() => rig.benchmarks.at(-1)?.results.length).toBe(MICRO_BENCHMARKS.length + 2);
  for (const name of [...MICRO_BENCHMARKS, 'good']) expect(resultOf(name).score).toBeGreaterThan(0);
  expect(resultOf('bad')).toMatchObject({ score: null, note: 'It exited with status 9. no input' });
  expect(isAlive(await strayOf(place))).toBe(false);
  expect(place.read('env')).not.toContain(TOKEN);

  plan(application('disturbed', `echo try >> tries; ${untilExists(place, 'calm')}`));
  await expect.poll(() => existsSync(place.path('tries'))).toBe(true);
  await place.start('taskset', ['-c', CPU, 'timeout', '1', 'sh', '-c', 'while :; do :; done']).done;
  writeFileSync(place.path('calm'), '');
  await expect.poll(() => resultOf('disturbed')).toBeDefined();
  expect(place.read('tries')).toMatch(/^try\ntry\n/);

  plan(application('long', `${STRAY}; sleep 60`));
  const aborted = await strayOf(place);
  const micro = rig.benchmarks.at(-1).results;
  expect(micro).toHaveLength(MICRO_BENCHMARKS.length);
  await rig.launch(rig.order(['sh', '-c', untilExists(place, 'go')]));
  await expect.poll(() => rig.benchmarks.at(-1)).toEqual({ results: micro, running: null, due: ['long'] });
  expect(isAlive(aborted)).toBe(false);
  writeFileSync(place.path('go'), '');

  const orphaned = await strayOf(place);
  first.child.kill('SIGKILL');
  await expect.poll(() => isAlive(orphaned)).toBe(false);
  const second = await rig.joinAgent(['--cpus', CPU]);
  expect(rig.joins.at(-1).benchmarks.results).toEqual(micro);
  second.child.kill();
  await second.exited;
  await rig.joinAgent();
  if (CPUS.length > 1) expect(rig.joins.at(-1).benchmarks.results).toEqual([]);
});

test('an application benchmark is stopped at its time limit', async (context) => {
  const { place } = await agentRig(context);
  const stdio = ['ignore', 'ignore', 'ignore', 'ipc'];
  const { child, exited } = place.start(process.execPath, [`${ROOT}/dist/benchmark.js`], { stdio });
  const messages = [];
  child.on('message', (message) => messages.push(message));
  const command = ['sh', '-c', `${STRAY}; sleep 60`];
  child.send({ kind: 'application', command, directory: place.directory, limitSeconds: 0.2 });
  const stray = await strayOf(place);
  await expect.poll(() => messages).toEqual(['turn', { score: null, note: expect.stringContaining('after 200 ms') }]);
  child.disconnect();
  await exited;
  expect(isAlive(stray)).toBe(false);
});
