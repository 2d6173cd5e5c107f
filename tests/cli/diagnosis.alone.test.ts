// Other load is a true diagnosis too, so these run while no other test does.
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { endWithTest, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const MPIRUN = 'mpirun --allow-run-as-root --oversubscribe -np 2';

function start(script, flags = []) {
  return endWithTest({ onTestFinished }, place, place.job(['sh', '-c', script], { flags }));
}

function compile(context, compiler, source, name) {
  need(context, compiler, compiler === 'cc' ? 'gcc' : 'libopenmpi-dev');
  if (availableParallelism() < 2) context.skip('needs two cores');
  execFileSync(compiler, ['-O1', '-pthread', '-o', place.path(name), join(ROOT, source)]);
}

/** The job as it is when a finding with this id and focus holds. */
async function whenFound(job, id, focus) {
  let shown = {};
  const find = async () => {
    shown = await job.show();
    return shown.findings?.filter((one) => one.spans.at(-1).toSeconds === null).map((one) => `${one.id} ${one.focus}`);
  };
  await expect.poll(find).toContainEqual(expect.stringMatching(new RegExp(`^${id} .*${focus}`)));
  return shown;
}

test('a shell pipeline is drawn as stages, and its slow one is named', async (context) => {
  need(context, 'xz', 'xz-utils');
  const job = start('cat /dev/urandom | cat | xz -T1 | wc -c');
  const shown = await whenFound(job, 'slow-stage', '/Pattern/xz');
  expect(shown).toMatchObject({ pattern: 'pipeline', stages: ['cat', 'cat-2', 'xz', 'wc'], recommendation: null });
  await expect.poll(async () => (await job.show()).findings[0].fix?.summary).toContain('-T0');
});

test('a contended mutex is found, and its probe goes off with the phase', async (context) => {
  compile(context, 'cc', 'bench/planted/threads.c', 'threads');
  const job = start('./threads mutex 4 & echo $! >pid; wait; sleep 100');
  await whenFound(job, 'sync-waiting', 'threads');
  const waitsOn = async () =>
    (await job.show()).search.nodes.filter(({ state }) => state === 'true').map((n) => n.focus);
  await expect.poll(waitsOn).toContainEqual(expect.stringMatching(/^\/Sync\/mutex 0x/));
  expect((await place.series(job.name, 'search.cores')).some((cores) => cores > 0)).toBe(true);
  process.kill(Number(place.read('pid')));
  await expect.poll(async () => (await job.show()).search.measuring).toEqual([]);
  expect((await job.show()).findings.find(({ id }) => id === 'sync-waiting').lostSeconds).toBeGreaterThan(0);
});

test('byte-sized calls are small-io', async () => {
  const { findings } = await whenFound(start('dd if=/dev/zero of=/dev/null bs=1'), 'small-io', 'dd');
  expect(findings.find(({ id }) => id === 'small-io').summary).toContain('1 byte at a time');
});

test('a slow input from outside the job is io-blocking', async () => {
  const name = place.newName();
  const run = place.bash(`while echo line; do sleep 0.05; done | "$S" run --quiet --name ${name} -- wc -l`);
  const { headline } = await whenFound({ show: () => place.get(`/jobs/${name}`) }, 'io-blocking', 'wc');
  expect(headline.text).toContain('waits for its input');
  await place.post(`/jobs/${name}/cancel`);
  await run.done;
});

test("a runtime's idle helpers, and a shell that waits for its child, get no finding", async () => {
  const job = start(`node -e 'setInterval(() => Array(1e4).fill({}), 50)'; true`);
  await expect.poll(async () => (await job.show()).totals?.wallSeconds).toBeGreaterThan(4);
  const { findings, search } = await job.show();
  expect(findings).toEqual([]);
  expect(new Set(search.nodes.map(({ state }) => state))).toEqual(new Set(['false']));
});

test('four threads pinned to one core get an affinity action that cures them', async (context) => {
  compile(context, 'cc', 'bench/planted/threads.c', 'threads');
  const job = start('taskset -c 0 ./threads compute 4');
  const { findings, recommendation, id } = await whenFound(job, 'pinned-overlap', 'threads');
  expect(findings[0].id).toBe('pinned-overlap');
  expect(recommendation).toMatchObject({ knob: 'affinity', from: '0', finding: 'pinned-overlap' });
  expect(recommendation.predictedGain).toBeGreaterThan(1.2);
  const { stdout } = await place.scansion(['tune', id, `affinity=${recommendation.to}`, '--wait', '--json']).done;
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'helped', after: { unit: 'cores' } });
  const holds = async () => (await job.show()).findings.find((one) => one.id === 'pinned-overlap').spans.at(-1);
  await expect.poll(holds).toMatchObject({ toSeconds: expect.any(Number) });
});

test('of two spinning ranks, the one with three times the work is named', async (context) => {
  compile(context, 'mpicc', 'examples/heat.c', 'heat');
  const shown = await whenFound(start(`${MPIRUN} ./heat --seconds 80 --skew 3`), 'load-imbalance', '/Pattern/rank-1');
  expect(shown.pattern).toBe('spmd');
  expect(shown.efficiency.loadBalance).toBeLessThan(0.85);
});
