// Unchanged Python programs under --tunable.
import { mkdirSync, writeFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { findProgram, need, skipForLack } from '../support/programs.ts';
import { endWithTest, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
beforeEach((context) => need(context, 'python3'));

/** Its tasks wait until the file NAME.done is there. It prints whether each ran once, and came back in order. */
const programOf = (name, pool, map) => `import multiprocessing, multiprocessing.pool, os, time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
def task(number):
    with open("${name}.log", "a") as log: log.write(f"{number}\\n")
    if not os.path.exists("${name}.done"): time.sleep(0.2)
    return number
if __name__ == "__main__":
    with ${pool} as pool:
        results = ${map}
    print(list(results) == sorted(map(int, open("${name}.log"))) == list(range(3000)))
`;

async function start(context, name, text, python = 'python3') {
  writeFileSync(place.path(`${name}.py`), text);
  const run = endWithTest(
    context,
    place,
    Object.assign(place.scansion(['run', '--quiet', '--tunable', '--name', name, '--', python, `${name}.py`]), {
      name,
    }),
  );
  const knob = async (wanted) => (await place.get(`/jobs/${name}`)).knobs?.find((each) => each.name === wanted);
  return { run, knob };
}

async function busyWorkersOf(name) {
  const { series } = await place.get(`/jobs/${name}/chart`);
  return Math.round(series.find(({ metric }) => metric === 'farm.busyWorkers')?.buckets.at(-1)?.[2]);
}

async function pythonWith(context, modules, packages) {
  for (const python of ['python3', '/usr/bin/python3'].filter((each) => findProgram(each)))
    if ((await place.start(python, ['-c', `import ${modules}`]).done).code === 0) return python;
  return skipForLack(context, `Python lacks ${modules}: install ${packages}`);
}

const JOBLIB = '__import__("joblib")';
const JOBLIB_MAP = `pool(map(${JOBLIB}.delayed(task), range(3000)))`;
const MAP = 'pool.map(task, range(3000))';
const context = (method) => `multiprocessing.get_context("${method}")`;

test.concurrent.for([
  ['ThreadPoolExecutor(2)', MAP],
  [`ProcessPoolExecutor(2, ${context('fork')})`, MAP],
  [`ProcessPoolExecutor(2, ${context('spawn')})`, MAP],
  [`${context('fork')}.Pool(2)`, 'pool.map(task, range(3000), 1)'],
  [`${context('forkserver')}.Pool(2)`, 'list(pool.imap(task, range(3000)))'],
  ['multiprocessing.pool.ThreadPool(2)', 'pool.map(task, range(3000), 1)'],
  [`${JOBLIB}.Parallel(2, batch_size=1)`, JOBLIB_MAP],
  [`${JOBLIB}.Parallel(2, backend="threading")`, JOBLIB_MAP],
])('%s grows and shrinks, and each task runs once', async ([pool, map], context) => {
  const python = pool.includes('joblib') ? await pythonWith(context, 'joblib', 'python3-joblib') : 'python3';
  const name = place.newName().replaceAll('-', '_');
  const { run, knob } = await start(context, name, programOf(name, pool, map), python);
  await context.expect.poll(() => knob('workers')).toMatchObject({ value: 2, available: true });
  for (const value of [5, 1]) {
    await place.post(`/jobs/${name}/actions`, { knob: 'workers', value });
    await context.expect.poll(() => busyWorkersOf(name)).toBe(value);
  }
  writeFileSync(place.path(`${name}.done`), '');
  context.expect(await run.done).toMatchObject({ code: 0, stdout: 'True\n', stderr: '' });
  context.expect((await place.get(`/jobs/${name}`)).taskCount).toEqual({ tasks: 3000, precision: 'exact' });
});

test("a pool's workers take the count of BLAS threads", async (context) => {
  const python = await pythonWith(
    context,
    'numpy, threadpoolctl',
    'python3-numpy, python3-threadpoolctl and libopenblas0-pthread',
  );
  const { run, knob } = await start(
    context,
    'blas',
    `import os
os.environ["OPENBLAS_NUM_THREADS"] = "2"
import multiprocessing, time, numpy, threadpoolctl
def threads(_):
    time.sleep(0.2)
    return [each["num_threads"] for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"]
with multiprocessing.Pool(1) as pool:
    print(next(count for count in pool.imap(threads, range(10**4)) if count != [2]))
`,
    python,
  );
  await expect.poll(() => knob('threads')).toMatchObject({ value: 2, available: true });
  expect((await knob('workers')).warning).toContain('in order');
  await place.post('/jobs/blas/actions', { knob: 'threads', value: 1 });
  expect(await run.done).toMatchObject({ code: 0, stdout: '[1]\n' });
});

test("the user's own sitecustomize runs, and without the flag nothing is touched", async () => {
  mkdirSync(place.path('own'));
  writeFileSync(place.path('own/sitecustomize.py'), 'MARK = "own"\n');
  const code =
    'import sys, sitecustomize, concurrent.futures.thread; print(sitecustomize.MARK, "_scansion" in sys.modules, any("_site" in p for p in sys.path))';
  const output = (...flags) =>
    place.scansion(['run', ...flags, '--', 'python3', '-c', code], { env: { PYTHONPATH: place.path('own') } }).output();
  expect([await output('--tunable'), await output()]).toEqual(['own True False\n', 'own False False\n']);
});

test('without the flag, the finding names it', async (context) => {
  writeFileSync(place.path('plain.py'), programOf('plain', 'ThreadPoolExecutor(2)', `list(${MAP})`));
  endWithTest(context, place, place.scansion(['run', '--name', 'plain', '--', 'python3', 'plain.py']), 'plain');
  const found = {
    id: 'waiting-threads',
    fix: expect.objectContaining({ flags: expect.arrayContaining(['--tunable']) }),
  };
  await expect
    .poll(async () => (await place.get('/jobs/plain')).findings)
    .toContainEqual(expect.objectContaining(found));
});
