// The built SDK, as a program imports it, alone and under `run`.
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const example = (name, ...flags) => [join(ROOT, 'examples', `${name}.mjs`), ...flags];
const node = (args, options) => place.start(process.execPath, args, options).done;

function write(name, text) {
  writeFileSync(place.path(name), text);
  return name;
}

// A copy and not a link, so that nothing of the checkout can be reached from it.
beforeAll(() => {
  for (const path of ['package.json', 'dist/skeletons']) {
    cpSync(join(ROOT, path), place.path(`node_modules/scansion/${path}`), { recursive: true });
  }
  write('task.cjs', 'exports.double = (n) => { console.log("saw", n); return n * 2; };');
});

test.for([
  ['module', 'import { farm, threaded } from "scansion/skeletons";'],
  ['commonjs', 'const { farm, threaded } = require("scansion/skeletons");'],
])('an installed copy runs from %s code, and its threads can print', async ([type, header]) => {
  const code = `${header} farm([4], threaded(process.cwd() + "/task.cjs", "double")).toArray().then(console.log);`;
  const { stdout, stderr } = await node([`--input-type=${type}`, '-e', code]);
  expect(stdout.trim().split('\n').sort(), stderr).toEqual(['[ 8 ]', 'saw 4']);
});

test('the shipped types follow a value through a pipeline', async () => {
  const code = `import { pipeline, threaded } from 'scansion/skeletons';
    const words = pipeline([1]).stage('a', threaded<(n: number) => Promise<string>>('/task.js'));
    export const lengths: Promise<number[]> = words.stage('b', async (word) => word.length).toArray();
    // @ts-expect-error
    words.stage('b', threaded<(n: number) => number>('/task.js'));`;
  const files = [write('typed.mts', code), write('typed.cts', code)];
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const checked = await node([tsc, '--strict', '--noEmit', '--module', 'node16', '--target', 'es2022', ...files]);
  expect(checked).toMatchObject({ code: 0, stdout: '' });
});

test.for([
  ['is missing', undefined],
  ['hangs up', (socket) => socket.destroy()],
  ['talks nonsense', (socket) => socket.write('null\n{"id":1}\n}{\n{"name":"request.workers","value":"x"}\n')],
  ['never reads', (socket) => socket.pause()],
])('a program ends well when its TDP socket %s', async ([name, answer], { onTestFinished }) => {
  const path = place.path(name);
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket.on('error', () => {})) && answer(socket));
  if (answer) await once(server.listen(path), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const code = `const { farm, phase } = require('scansion/skeletons');
    const note = async () => phase('x'.repeat(1000)) ?? new Promise(setImmediate);
    farm(Array(3000), note).toArray().then(({ length }) => console.log(length));`;
  const ended = await node(['-e', code], { env: { SCANSION_TDP: path } });
  expect(ended).toMatchObject({ code: 0, stdout: '3000\n', stderr: '' });
});

test('results that are dropped half read do not hold the program open', async () => {
  const code = `const { farm, threaded } = require('scansion/skeletons');
    farm([1, 2, 3], threaded(process.cwd() + '/task.cjs', 'double'))[Symbol.asyncIterator]().next();`;
  expect((await node(['-e', code])).code).toBe(0);
});

test.for([
  [['fractal', '--width', '400', '--steps', '500'], 'area is about 1.5'],
  [['archive', '--blocks', '10'], 'Packed 10 different blocks'],
  [['crawler', '--pages', '60', '--workers', '16'], 'Visited 60 pages'],
  [['sort', '--words', '20000', '--cutoff', '999'], 'Sorted 20000 words'],
])('the example %s runs alone', async ([args, said]) => {
  const { stdout, stderr } = await node(example(...args));
  expect(stdout, stderr).toContain(said);
});

test.for([
  [['crawler', '--pages', '100000'], 'farm', 'workers', 'crawler.links'],
  [['archive', '--blocks', '100000'], 'pipeline', 'replicas.compress', 'region.busyThreads', '/Code/gzip'],
])('under run, %s shows its pattern and measures, and obeys tune', async ([args, pattern, knob, metric, focus]) => {
  const job = place.job([process.execPath, ...example(...args)]);
  const shown = async () => (await job.show()).knobs?.find(({ name }) => name === knob);
  await expect.poll(shown).toBeDefined();
  expect((await job.show()).pattern).toBe(pattern);
  expect(await place.scansion(['tune', job.name, `${knob}=3`]).done).toMatchObject({ code: 0 });
  await expect.poll(shown).toMatchObject({ value: 3, requested: 3 });
  await expect.poll(async () => Math.max(...(await place.series(job.name, metric, focus)))).toBeGreaterThan(0);
  await place.scansion(['cancel', job.name]).done;
  await job.done;
});
