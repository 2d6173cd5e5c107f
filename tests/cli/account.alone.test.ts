// What real programs are told of their cores. Other load would be a true diagnosis too, so these run alone.
import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { readAllowedCpus } from '../../packages/starter/src/process/cpu-mask.ts';
import { ROOT } from '../support/paths.ts';
import { findProgram, need, skipForLack } from '../support/programs.ts';
import { needSampling } from '../support/sampling.ts';
import { endWithTest, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const TWO_CPUS = readAllowedCpus().slice(0, 2).join();

beforeAll(() => {
  cpSync(join(ROOT, 'bench/corpus'), place.directory, { recursive: true });
  if (!findProgram('cc')) return;
  execFileSync('cc', ['-O2', '-fopenmp', 'loops.c', '-o', 'loops', '-lm'], { cwd: place.directory });
  execFileSync('cc', ['refuse-sampling.c', '-o', 'refuse'], { cwd: place.directory });
});

beforeEach((context) => {
  need(context, 'cc', 'gcc');
  need(context, 'python3');
  needSampling(context);
  if (availableParallelism() < 2) context.skip('needs two cores');
});

function start(SCRIPT, wrapper = '') {
  const name = place.newName();
  const line = `exec taskset -c ${TWO_CPUS} ${wrapper} $S run --quiet --name ${name} -- sh -c "$SCRIPT" >/dev/null`;
  const run = place.bash(line, { env: { SCRIPT, OMP_SCHEDULE: 'static' } });
  return endWithTest({ onTestFinished }, place, Object.assign(run, { name, show: () => place.get(`/jobs/${name}`) }));
}

async function whenSaid(job, words) {
  await expect.poll(async () => (await job.show()).headline?.text).toMatch(words);
  return job.show();
}

const FOR_EVER = 1e12;

test.for([
  [
    'load-imbalance',
    'spinning',
    `./loops uneven ${FOR_EVER}`,
    /unevenly: thread-1 has \d+% of it, and \d+% of the CPU time is spent spinning/,
  ],
  ['serial-section', 'spinning', `./loops serial ${FOR_EVER}`, /most of all in apply_forces.*at most 1\.\d+×/],
  ['sync-waiting', 'spinning', `./loops short ${FOR_EVER}`, /OpenMP runtime.*Fewer threads/],
  [
    'cpu-starved',
    'spinning',
    `./loops even ${FOR_EVER} & ./loops even ${FOR_EVER}`,
    /2 workers × 2 OpenMP threads share 2 cores/,
  ],
  ['start-bound', 'runtime', 'yes | xargs -n 1 true', /xargs starts \d+ processes a second/],
  ['start-bound', 'runtime', 'yes | xargs -n 1 perl -MPOSIX -e1', /xargs starts \d+ processes a second/],
  [
    'gc-bound',
    'runtime',
    `python3 -c 'import gc\nkept = [[] for _ in range(10**6)]\nwhile True: gc.collect()'`,
    /collecting garbage: it holds \d+.* MiB/,
  ],
  [
    'gc-bound',
    'runtime',
    `node --max-old-space-size=150 -e 'for (let kept = [], n = 0; ; n++) kept[n % 1e6] = { n, a: [n, n] }'`,
    /collecting garbage.*limit is 150 MiB/,
  ],
  [
    'kernel-bound',
    'kernel',
    `python3 -c 'import mmap\nwhile True: mmap.mmap(-1, 2**20)[::4096]'`,
    /in the kernel, on [\d.]+[kM]? page faults a second/,
  ],
  ['idle-cores', 'idle', 'sha256sum /dev/zero', /sha256sum works on only one of its 2 cores/],
])('%s, with cores that are %s: %s', async ([id, lost, script, words]) => {
  const { findings, account, headline } = await whenSaid(start(script), words);
  expect(findings[0].id).toBe(id);
  expect(account.shares[lost]).toBeGreaterThan(0.12);
  expect(headline.tone).not.toBe('good');
});

test("a JVM's collector is found with its heap, even where sampling is refused", async (context) => {
  need(context, 'java', 'default-jdk-headless');
  const churn =
    'long[][] kept = new long[2000000][]; for (long n = 0; ; n++) kept[(int) (n * 7919 % kept.length)] = new long[4];';
  writeFileSync(place.path('Churn.java'), `class Churn { public static void main(String[] words) { ${churn} } }`);
  await whenSaid(start('java -Xmx128m -XX:+UseG1GC Churn.java', './refuse'), /collecting garbage.*limit is 128 MiB/);
});

test("a pool's parent that pickles is found, with its line", async (context) => {
  if (!findProgram('py-spy')) skipForLack(context, "py-spy is missing: install conda-forge's or PyPI's package py-spy");
  const job = start('python3 work.py pool_argument');
  const { findings } = await whenSaid(job, /pool's parent, pickling .* at pool_argument \(work\.py:\d+\)/);
  expect(findings[0].id).toBe('master-bound');
});

test('even work is praised, and is unknown where sampling is refused', async () => {
  const seen = start(`./loops even ${FOR_EVER}`);
  expect((await whenSaid(seen, /^Nothing holds this job back/)).headline.tone).toBe('good');
  await place.post(`/jobs/${seen.name}/cancel`);
  await seen.done;
  const unseen = await whenSaid(
    start(`./loops even ${FOR_EVER}`, './refuse'),
    /computes.*is unknown.*This would show it.*OMP_WAIT_POLICY/,
  );
  expect([unseen.headline.tone, unseen.account.shares.useful]).toEqual(['info', 0]);
  const { checks } = JSON.parse(await place.bash('./refuse $S doctor --json').output());
  expect(checks).toContainEqual(
    expect.objectContaining({ id: 'sampling', available: false, cure: expect.any(String) }),
  );
});

test('a script is cut into steps, and its build names the task that ran alone', async (context) => {
  need(context, 'make');
  // The first two tasks must span a sample, or make might never be seen to run two at once.
  const recipe = (seconds) => `@timeout ${seconds} sha256sum /dev/zero $@ || true`;
  writeFileSync(place.path('last.mk'), `all: a.o b.o hush.o\na.o b.o: ; ${recipe(2.5)}\nhush.o: ; ${recipe(6)}\n`);
  const job = start('sleep 5; make -j2 -f last.mk');
  await job.done;
  const { steps, findings, longestTasks, headline } = await job.show();
  expect([steps[0].name, steps.at(-1).program]).toEqual(['sleep', 'make']);
  expect(headline.text).toMatch(/sleep waits for [4-6](\.\d)? s.*sooner/);
  expect(findings[1]).toMatchObject({
    id: 'load-imbalance',
    summary: expect.stringMatching(/^hush\.o runs alone for \d s/),
  });
  expect(longestTasks[0]).toMatchObject({
    name: 'hush.o',
    seconds: expect.closeTo(6, 0),
    cpuSeconds: expect.closeTo(5.5, -0.4),
  });

  const { path } = await place.post('/links', { name: 'lobby', hidesCommands: true });
  const authorization = `Bearer ${new URL(path, place.url).searchParams.get('token')}`;
  for (const route of ['', '/series']) {
    const answer = await fetch(`${place.url}/api/v1/jobs/${job.name}${route}`, { headers: { authorization } });
    expect([answer.status, await answer.text()]).toEqual([200, expect.not.stringContaining('hush')]);
  }
});
