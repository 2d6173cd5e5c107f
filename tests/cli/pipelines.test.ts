// The slow stage of a shell pipeline is named, steadily, and by a name that lasts.
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { sparseKernel } from '../support/sparse-kernel.ts';
import { endWithTest, servedPlace } from '../support/vitest.ts';

const place = servedPlace();

function start(context, script, options = {}) {
  need(context, 'python3');
  return endWithTest(context, place, place.job(['sh', '-c', script], options));
}

/** A stage that does `step` before it passes on each line. */
const python = (step) =>
  `python3 -uc 'import os, select, sys, threading, time\nwhile True:\n  ${step}\n  os.write(1, os.read(0, 4096) or sys.exit())'`;
const slowOnes = async (job) => (await job.show()).findings?.filter(({ id }) => id === 'slow-stage');

async function expectSteadilySlow(context, job, stage) {
  const samples = async () => (await place.series(job.name, 'farm.workers', `/Pattern/${stage}`)).length;
  await context.expect.poll(() => slowOnes(job)).toHaveLength(1);
  await context.expect.poll(samples).toBeGreaterThan((await samples()) + 3);
  expect(await slowOnes(job)).toMatchObject([{ focus: `/Pattern/${stage}`, spans: [{ toSeconds: null }] }]);
}

const WAITS_FOR_INPUT = python('select.select([0], [], [])');
const NODE_WAITS_FOR_INPUT = `node -e 'process.stdin.pipe(process.stdout)'`;

test.concurrent.for([
  ['select', `yes | ${python('select.select([], [], [], 0.05)')} | ${WAITS_FOR_INPUT} | wc`, 'python3'],
  [
    'poll',
    `yes | ${python('select.poll().poll(50)')} | ${python('p = select.poll(); p.register(0); p.poll()')}`,
    'python3',
  ],
  ['epoll', `node -e 'setInterval(() => console.log(1), 50)' | ${NODE_WAITS_FOR_INPUT} | wc`, 'node'],
  ['a pipeline of its own', 'while :; do sleep 0.2 | cat; echo; done | while :; do head -c 1; done', 'sh'],
  ['a timed lock', `yes | ${python('threading.Event().wait(0.05)')} | wc`, 'python3'],
  [
    'brief sleeps of its children',
    'yes | while read line; do said=$(echo $line | sleep 0.2); echo $line; done | wc',
    'sh',
  ],
  [
    'sleep, as the next does for less',
    `${python('time.sleep(0.1)')} </dev/zero | ${python('time.sleep(0.04)')}`,
    'python3',
  ],
])('a stage that spends its time in %s is the slow one', async ([, pipeline, stage], context) => {
  await expectSteadilySlow(context, start(context, `${pipeline} >/dev/null`), stage);
});

test.concurrent('where its call is closed to us, its neighbours show that a stage in select is slow', async (context) => {
  const pipeline = `yes | ${python('select.select([], [], [], 0.05)')} | wc`;
  await expectSteadilySlow(
    context,
    start(context, pipeline, { env: sparseKernel(place.directory, { hidden: ['syscall'] }) }),
    'python3',
  );
});

test.concurrent('stages keep their names and places when the first of one name ends', async (context) => {
  const first = `python3 -c 'import os\nwhile not os.path.exists("end"): os.write(1, bytes(512))'`;
  const slow = `python3 -c 'import os, time\nwhile not os.path.exists("end"): os.read(0, 512); time.sleep(0.1)\nos.read(0, 60000); time.sleep(60)'`;
  const job = start(context, `${first} | ${slow} | ${python('pass')} | wc`);
  await context.expect.poll(() => slowOnes(job)).toHaveLength(1);
  writeFileSync(place.path('end'), '');
  await context.expect
    .poll(async () => (await place.series(job.name, 'farm.workers', '/Pattern/python3')).at(-1))
    .toBe(0);
  await expectSteadilySlow(context, job, 'python3-2');
  expect((await job.show()).stages).toEqual(['python3', 'python3-2', 'python3-3', 'wc']);
});

test.concurrent('a stage that is left alone is not slow, and the one before it has ended', async (context) => {
  const job = start(context, `sh -c 'until [ -e alone ]; do sleep 0.1; done' | (cat; sleep 60)`);
  await context.expect.poll(() => slowOnes(job)).toHaveLength(1);
  writeFileSync(place.path('alone'), '');
  const workers = async () => (await place.series(job.name, 'farm.workers', '/Pattern/sh')).slice(-4);
  await context.expect.poll(workers).toEqual([0, 0, 0, 0]);
  expect(await slowOnes(job)).toMatchObject([{ focus: '/Pattern/sh', spans: [{ toSeconds: expect.any(Number) }] }]);
});
