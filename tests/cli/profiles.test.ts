import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDescriptors } from '@scansion/procfs';
import { beforeAll, describe, expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { needSampling } from '../support/sampling.ts';
import { endWithTest, servedPlace } from '../support/vitest.ts';

const place = servedPlace();

/** It never yields to the event loop. Given some code, it runs that once it has been sampled for a while. */
const BUSY_JS = `const { existsSync } = require('node:fs');
function crunch() { let sum = 0; for (let i = 1; i < 3e6; i++) sum += Math.sqrt(i); return sum; }
const threads = require('node:fs').readdirSync.bind(null, '/proc/self/task');
const isSampled = () => threads().some((id) => { try { return /ProfEvnt/.test(require('node:fs').readFileSync('/proc/self/task/' + id + '/comm', 'utf8')); } catch {} });
console.log('ready');
if (process.argv[2]) { for (let turns = 0; turns < 20; turns += isSampled()) crunch(); eval(process.argv[2]); }
else for (;;) crunch();`;
const WORKERS_JS = `const { Worker, isMainThread, workerData } = require('node:worker_threads');
function churn() { let sum = 0; for (let i = 1; i < 3e6; i++) sum += Math.sqrt(i); return sum; }
function doze() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); }
if (isMainThread) for (const workerData of ['doze', 'doze', 'churn']) new Worker(__filename, { workerData });
else { require('node:fs').writeSync(1, workerData); for (;;) workerData === 'doze' ? doze() : churn(); }`;
const INLINED_JS = `// The first function is small enough to be inlined in the second.
const 計算 = (x) => Math.sqrt(Math.sqrt(Math.sqrt(x) + 1) + 1) / (x + 0.5);
const solver = {};
solver.run = function () { let sum = 0; for (let i = 1; i < 1e6; i++) sum += 計算(i); return sum; };
for (let turn = 0; ; turn++) { globalThis.sum = solver.run(); if (turn === 20) console.log('warm'); }`;
const BUSY_C = `#include <pthread.h>
#include <unistd.h>
volatile double sum;
__attribute__((noinline)) void inner(void) { for (int i = 1; i < 1000000; i++) sum += 1.0 / i; }
__attribute__((noinline)) void outer(void) { inner(); sum++; }
void *work(void *unused) { for (;;) outer(); }
int main(void) {
  alarm(90);
#ifdef LEAVES
  pthread_t worker;
  pthread_create(&worker, 0, work, 0);
  pthread_exit(0);
#endif
  for (;;) outer();
}`;

beforeAll(() => {
  for (const [name, text] of Object.entries({ 'busy.cjs': BUSY_JS, 'workers.cjs': WORKERS_JS, 'busy.c': BUSY_C })) {
    writeFileSync(place.path(name), text);
  }
});

const ask = async (name, body = {}) => (await place.post(`/jobs/${name}/profiles`, { seconds: 1, ...body })).id;

async function processOf(name, program) {
  const find = async () => (await place.get(`/jobs/${name}`)).processes?.findLast((row) => row.program === program);
  await expect.poll(find).toBeDefined();
  return (await find()).pid;
}

async function outcome(name, id) {
  const find = async () => (await place.get(`/jobs/${name}`)).profiles.find((each) => each.id === id);
  await expect.poll(async () => (await find())?.state).toMatch(/done|failed/);
  return find();
}

async function profile(name, program, body = {}) {
  return outcome(name, await ask(name, { pid: await processOf(name, program), ...body }));
}

async function callers(name, { id, hot }) {
  const { functions, nodes } = await place.get(`/jobs/${name}/profiles/${id}`);
  const names = [];
  for (let node = nodes.toSorted((a, b) => b[2] - a[2])[0]; node; node = nodes[node[0]])
    names.push(functions[node[1]].name);
  expect(names[0]).toBe(hot[0].name);
  return names.slice(1);
}

const start = (context, argv, options) => endWithTest(context, place, place.job(argv, options));

const startAsPlainUser = (context, name, command, env) =>
  endWithTest(context, place, place.asPlainUser(`$S run --quiet --name ${name} -- ${command}`, env), name);

function needPrograms(context) {
  needSampling(context);
  need(context, 'cc', 'gcc');
  if (existsSync(place.path('busy'))) return;
  execFileSync('cc', ['-O2', 'busy.c', '-o', 'busy'], { cwd: place.directory });
  execFileSync('cc', ['-O2', '-s', 'busy.c', '-o', 'stripped'], { cwd: place.directory });
}

describe('Node programs as they are', () => {
  test("a plain user's functions are named, deep in a script, whether inlined or not ASCII", async (context) => {
    needPrograms(context);
    writeFileSync(place.path('źródło.mjs'), INLINED_JS);
    const job = startAsPlainUser(context, 'unaided', `sh -c 'node źródło.mjs; true'`);
    await job.says('warm');
    const taken = await profile('unaided', 'node');
    expect(taken).toMatchObject({ state: 'done', method: 'perf' });
    expect(taken.hot[0]).toMatchObject({ name: '計算', place: expect.stringMatching(/źródło\.mjs:2$/) });
    expect(await callers('unaided', taken)).toContain('solver.run');
  });

  test('a busy worker thread is named', async (context) => {
    needPrograms(context);
    const job = start(context, ['node', 'workers.cjs']);
    await job.says('churn');
    expect((await profile(job.name, 'node')).hot[0].name).toBe('churn');
  });
});

describe('Node programs with the agent', () => {
  const env = { SCANSION_NODE_AGENT: '1' };

  test('a busy loop is named, from an installation with a space in its path', async (context) => {
    cpSync(join(ROOT, 'dist'), place.path('my tools/dist'), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), place.path('my tools/node_modules'));
    const fork = `require('node:child_process').fork('busy.cjs', { execArgv: [] })`;
    const job = place.start(
      place.path('my tools/dist/scansion.js'),
      ['run', '--quiet', '--name', 'spaced', '--', 'node', '-e', fork],
      { env },
    );
    endWithTest(context, place, job, 'spaced');
    await job.says('ready');
    const busiest = async () =>
      (await place.get('/jobs/spaced')).processes?.find((row) => row.command.includes('node busy'));
    await expect.poll(busiest).toBeDefined();
    const taken = await profile('spaced', 'node', { pid: (await busiest()).pid });
    expect(taken).toMatchObject({ state: 'done', method: 'inspector', program: 'node' });
    expect(taken.hot[0]).toMatchObject({ name: 'crunch', place: expect.stringMatching(/busy\.cjs:2$/) });
    expect(taken.costSeconds).toBeGreaterThan(0);
    expect(await callers('spaced', taken)).toContain('(anonymous)');
    expect(job.stderr).toBe('');
  });

  test('a busy worker thread is named, and sleeping ones are not', async (context) => {
    const job = start(context, ['node', 'workers.cjs'], { env });
    await job.says('churn');
    const { hot } = await profile(job.name, 'node');
    expect(hot[0].name).toBe('churn');
    expect(hot.find(({ name }) => name === 'doze')?.share ?? 0).toBeLessThan(0.2);
  });

  test.for([
    ['ends by itself', '0', 0],
    ['calls process.exit', 'process.removeAllListeners("exit"); process.exit(3)', 3],
    ['kills itself', 'process.kill(process.pid, "SIGUSR2")', 140],
  ])('one that %s in mid-profile ends as usual, and hands in its samples', async ([, ending, code], context) => {
    const job = start(context, ['sh', '-c', `node busy.cjs '${ending}' 2>&1; echo "ended $?"; read line`], { env });
    await ask(job.name, { pid: await processOf(job.name, 'node'), seconds: 30 });
    await job.says('ended');
    expect(job.stdout.replace('User defined signal 2\n', '')).toBe(`ready\nended ${code}\n`);
    const done = async () => (await job.show()).profiles.find(({ state }) => state === 'done');
    await expect.poll(done).toMatchObject({ method: 'inspector', note: expect.stringContaining('ended during') });
  });

  test("a plain user's loop is named, though it was optimised before the profile began", async (context) => {
    const script = 'function solve() { for (let i = 0, sum = 0; ; i++) sum += Math.sqrt(i); } solve();';
    startAsPlainUser(context, 'plain-node', `node -e '${script}'`, env);
    const { hot } = await profile('plain-node', 'node');
    expect(hot[0].name).toBe('solve');
  });

  test('a program that counts its own coverage keeps its counts', async (context) => {
    const script = `const session = new (require('node:inspector').Session)();
      session.connect();
      session.post('Profiler.enable');
      session.post('Profiler.startPreciseCoverage', { callCount: true });
      const counted = require('node:vm').runInThisContext('(function counted() {})');
      counted();
      process.stdin.on('data', () => session.post('Profiler.takePreciseCoverage', (_, { result }) => {
        console.log('calls', result.flatMap((each) => each.functions).find((each) => each.functionName === 'counted')?.ranges[0].count);
      }));
      counted();`;
    const job = start(context, ['node', '-e', script], { env });
    expect((await profile(job.name, 'node')).note).toContain('inspector itself');
    job.child.stdin.write('\n');
    await job.says('calls');
    expect(job.stdout).toMatch(/calls \D*2/);
  });

  test('the program sees its own options, and no sign of the agent', async () => {
    const script = `process.on('worker', () => console.log('worker'));
      const flags = require('node:fs').readFileSync('/proc/self/fdinfo/1', 'utf8').match(/flags.*/)[0];
      setImmediate(() => console.log(process.env.NODE_OPTIONS, flags, process.execArgv.length));`;
    const options = { env: { ...env, NODE_OPTIONS: '--conditions="a b"' } };
    const alone = await place.start('node', ['-e', script], options).done;
    expect(await place.job(['node', '-e', script], options).done).toEqual(alone);
  });

  test('a job of many brief processes starts few agents', async () => {
    const script = 'for i in $(seq 12); do node -e 0; done; wc -c <"$(dirname "$SCANSION_TDP")/node-starts"';
    const startedMs = Date.now();
    const { stdout } = await place.job(['sh', '-c', script], { env }).done;
    expect(Number(stdout)).toBeLessThanOrEqual(6 + (Date.now() - startedMs) / 5000);
  });

  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  const child = (options) =>
    `require('node:child_process').spawn(process.execPath, ${options}).on('exit', (code) => console.log(code || 'ran'))`;
  test.for([
    ['under the permission model in a child', 'node sandboxed.cjs'],
    ['with the private directory gone', `rm -r "\${SCANSION_TDP%/*}"; node -p '"ran"'`],
    ['with little address space', `ulimit -v 1200000; node -e 'setTimeout(console.log, 200, "ran")'`],
    [
      'in a job within the job',
      `[ "$($S run --quiet -- ls /proc/self/fd)" = "$(ls /proc/self/fd)" ] && node -p '"ran"'`,
    ],
  ])('it runs %s', async ([, script]) => {
    writeFileSync(place.path('sandboxed.cjs'), child(`['${permission}', '-e', '0']`));
    expect(await place.job(['sh', '-c', script], { env }).done).toMatchObject({ code: 0, stdout: 'ran\n', stderr: '' });
  });

  test.skipIf(process.getuid() !== 0)('a child of another user does not get the option', async () => {
    const script = `for (const uid of [0, 65534]) require('node:child_process')
      .spawn('sh', ['-c', 'echo $0 $NODE_OPTIONS', uid], { uid, cwd: '/', stdio: 'inherit' })`;
    const { stdout } = await place.job(['node', '-e', script], { env }).done;
    expect(stdout).toMatch(/^0 --require /m);
    expect(stdout).toMatch(/^65534$/m);
  });
});

describe('native programs', () => {
  test("a plain user's C program is named, with its callers", async (context) => {
    needPrograms(context);
    const job = startAsPlainUser(context, 'plain', './busy');
    const taken = await profile('plain', 'busy', { pid: undefined });
    expect(taken).toMatchObject({ state: 'done', method: 'perf', program: 'busy', note: null });
    expect(taken.hot[0]).toMatchObject({ name: 'inner', place: 'busy' });
    expect(taken.costSeconds).toBeGreaterThan(0);
    expect(await callers('plain', taken)).toEqual(expect.arrayContaining(['outer', 'main']));
    expect(job.stderr).toBe('');
  });

  test('a stripped binary is named, with what to install', async (context) => {
    needPrograms(context);
    const { hot, note } = await profile(start(context, ['./stripped']).name, 'stripped');
    expect(hot[0].name).toBe('unknown in stripped');
    expect(note).toContain('-dbgsym');
  });

  test.for([
    ['whose first thread has left', 'leaves', ['-DLEAVES'], 'inner'],
    ['with names that are not ASCII', 'żuk', ['-Dinner=wnętrze'], 'wnętrze'],
  ])('a program %s is named, with its callers', async ([, program, flags, name], context) => {
    needPrograms(context);
    execFileSync('cc', ['-O2', '-pthread', ...flags, 'busy.c', '-o', program], { cwd: place.directory });
    const job = start(context, [`./${program}`]);
    const taken = await profile(job.name, program);
    expect(taken.hot[0]).toMatchObject({ name, place: program });
    expect(await callers(job.name, taken)).toContain('outer');
  });

  test('a second request is refused, and the end of the job ends the first', async (context) => {
    needPrograms(context);
    const job = start(context, ['sleep', '90']);
    const pid = await processOf(job.name, 'sleep');
    const first = await ask(job.name, { pid, seconds: 30 });
    expect((await outcome(job.name, await ask(job.name, { pid }))).note).toContain('being profiled');
    await place.post(`/jobs/${job.name}/cancel`);
    await job.done;
    expect(await outcome(job.name, first)).toMatchObject({ state: 'failed', note: expect.stringContaining('ended') });
  });

  test('a C++ function is demangled', async (context) => {
    needPrograms(context);
    execFileSync('cc', ['-O2', '-Dinner=_ZN4grid6Solver5relaxEid', 'busy.c', '-o', 'mangled'], {
      cwd: place.directory,
    });
    expect((await profile(start(context, ['./mangled']).name, 'mangled')).hot[0].name).toBe('grid::Solver::relax');
  });

  test('no file of the job stays open, so that it can be deleted and its disk unmounted', async (context) => {
    needPrograms(context);
    const job = start(context, ['./busy']);
    await profile(job.name, 'busy');
    await expect.poll(() => [...readDescriptors(job.pid).values()]).not.toContain(place.path('busy'));
  });

  test('where sampling is refused, the note says what would allow it', async (context) => {
    need(context, 'cc', 'gcc');
    execFileSync('cc', [join(ROOT, 'bench/corpus/refuse-sampling.c'), '-o', place.path('refuse')]);
    endWithTest(context, place, place.bash('./refuse $S run --quiet --name refused -- sleep 90'), 'refused');
    const note = expect.stringMatching(/This would allow it: .*(perf_event_paranoid|PERFMON)/);
    expect(await profile('refused', 'sleep')).toMatchObject({ state: 'failed', note });
  });
});
