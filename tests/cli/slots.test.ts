// What `--jobserver` gives each of its clients, and what is said of those that it cannot reach.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { need, skipForLack } from '../support/programs.ts';
import { loggedTask, recentPeak } from '../support/task-log.ts';
import { AFFINITY, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const ITEMS = Array.from({ length: 900 }, (_, index) => `t${index}`);
const FARM = `all: ${ITEMS.join(' ')}\nt%:\n\t@${loggedTask('log', '$@')}\n`;
const NINJA = `rule task\n  command = ${loggedTask('log', '$out')}\n${ITEMS.map((item) => `build ${item}: task\n`).join('')}`;

/** The first folder on the PATH, or in SCANSION_TEST_NEW_TOOLS, whose copy of the program has such a version. */
function folderOf(context, program, version, what) {
  const folders = `${process.env.PATH}:${process.env.SCANSION_TEST_NEW_TOOLS ?? ''}`.split(':');
  const has = (path) => existsSync(path) && version.test(spawnSync(path, ['--version'], { encoding: 'utf8' }).stdout);
  const folder = folders.find((each) => each && has(join(each, program)));
  if (folder) return folder;
  const message = `${what} is missing: install it from conda-forge, and set SCANSION_TEST_NEW_TOOLS to its folder`;
  return skipForLack(context, message);
}

function newTools(context) {
  const make = folderOf(context, 'make', /Make (4\.[4-9]|[5-9])/, 'make 4.4');
  const ninja = folderOf(context, 'ninja', /^1\.(1[3-9]|[2-9]\d)/, 'ninja 1.13');
  return { PATH: `${ninja}:${make}:${process.env.PATH}` };
}

function folderWith(files) {
  const cwd = place.path(place.newName());
  mkdirSync(cwd);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text, { mode: 0o755 });
  return cwd;
}

const cancel = (name) => place.scansion(['cancel', name]).done;

async function obeys({ expect }, name, cwd) {
  await expect.poll(() => place.get(`/jobs/${name}`)).toMatchObject({ knobs: [{ value: 2 }, AFFINITY] });
  await expect.poll(() => recentPeak(join(cwd, 'log'))).toBe(2);
  await place.scansion(['tune', name, 'workers=5']).done;
  await expect.poll(() => recentPeak(join(cwd, 'log'))).toBe(5);
  await cancel(name);
}

async function lacksKnob({ expect }, name, reason, words) {
  await expect.poll(() => place.get(`/jobs/${name}`)).toMatchObject({ missingKnob: { reason }, knobs: [AFFINITY] });
  const { code, stderr } = await place.scansion(['tune', name, 'workers=6']).done;
  expect([code, stderr]).toEqual([expect.toSatisfy(Boolean), expect.stringMatching(words)]);
}

describe.concurrent('what a job computes', () => {
  const Makefile = 'PARALLEL ?= 0\nall:\n\t@echo parallel=$(PARALLEL)\n';
  test.for([
    ['make', ['make']],
    ['a script', ['sh', '-c', 'make; printenv PARALLEL']],
    ['parallel', ['parallel', '--will-cite', 'make', ':::', 'all']],
  ])("a Makefile's own PARALLEL stands under %s", async ([, argv], context) => {
    for (const program of ['make', 'parallel']) need(context, program);
    const options = { cwd: folderWith({ Makefile }), env: { HOME: place.directory } };
    const { code, stdout, stderr } = await place.start(argv[0], argv.slice(1), options).done;
    context.expect(stdout).toBe('parallel=0\n');
    const job = place.job(argv, { ...options, flags: ['--jobserver', '3'] });
    context.expect(await job.done).toMatchObject({ code, stdout, stderr });
  });

  test('sem stays a lock', async (context) => {
    need(context, 'parallel');
    const script = `for i in 1 2 3; do sem --will-cite --id log '${loggedTask('log', 'x')}'; done; sem --will-cite --id log --wait; : parallel`;
    const cwd = folderWith({ 'run.sh': script });
    await place.job(['sh', 'run.sh'], { cwd, flags: ['--jobserver', '3'], env: { HOME: cwd } }).done;
    context.expect(recentPeak(join(cwd, 'log'))).toBe(1);
  });
});

describe.concurrent('the slots reach', () => {
  test.for([
    ['parallel in a script', ['./run.sh']],
    ['a parallel that names them', ['make', '-f', 'deep.mk']],
  ])('%s', async ([, argv], context) => {
    for (const program of ['make', 'parallel']) need(context, program);
    const tasks = `'${loggedTask('log', '{}')}' ::: ${ITEMS.join(' ')}`;
    const cwd = folderWith({
      'run.sh': `#!/bin/sh\nparallel --will-cite ${tasks}\n`,
      'deep.mk': `all:\n\t@parallel --will-cite -j "$$SCANSION_JOBS" ${tasks}\n`,
    });
    const job = place.job(argv, { cwd, flags: ['--jobserver', '2'], env: { HOME: cwd } });
    await obeys(context, job.name, cwd);
  });

  test.for([
    ['make 4.4', ['make']],
    ['make 4.4 in a script', ['sh', '-c', 'make; : cmake']],
    ['ninja 1.13', ['ninja']],
    ["ninja 1.13 in make's recipe", ['make', '-f', 'ninja.mk']],
  ])('%s', async ([, argv], context) => {
    const cwd = folderWith({ Makefile: FARM, 'build.ninja': NINJA, 'ninja.mk': 'all:\n\t@ninja\n' });
    const job = place.job(argv, { cwd, flags: ['--jobserver', '2'], env: newTools(context) });
    await obeys(context, job.name, cwd);
    context.expect((await job.done).stderr).not.toMatch(/warning|ignoring/i);
  });
});

describe.concurrent.for(['pipe', 'fifo'])('under a caller whose jobserver is a %s', (style) => {
  function underMake(context, flags, command) {
    const name = place.newName();
    const outer = `all:\n\t+@"$$S" run --quiet --name ${name} ${flags} -- ${command}\n`;
    const cwd = folderWith({ Makefile: FARM, 'build.ninja': NINJA, 'outer.mk': outer });
    const args = ['-j3', `--jobserver-style=${style}`, '-f', 'outer.mk'];
    const env = newTools(context);
    return { name, cwd, caller: place.start('make', args, { cwd, env }) };
  }

  test('make keeps those slots, and no count is claimed for it', async (context) => {
    const { name, cwd, caller } = underMake(context, '', 'make');
    await lacksKnob(context, name, 'other-jobserver', /slots of another jobserver/);
    await context.expect.poll(() => recentPeak(join(cwd, 'log'))).toBe(3);
    await context.expect.poll(async () => (await place.series(name, 'farm.busyWorkers')).length).toBeGreaterThan(1);
    context.expect(await place.series(name, 'farm.workers')).toEqual([]);
    await cancel(name);
    context.expect((await caller.done).stderr).not.toMatch(/warning|ignoring/i);
  });

  test.for(['make', 'ninja'])('--jobserver gives %s slots of its own', async (program, context) => {
    const { name, cwd, caller } = underMake(context, '--jobserver 2', program);
    await obeys(context, name, cwd);
    context.expect((await caller.done).stderr).not.toMatch(/warning|ignoring/i);
  });
});

describe.concurrent('tune says why there is no knob', () => {
  test('for a ninja before 1.13, with the -j for next time', async (context) => {
    need(context, 'ninja', 'ninja-build');
    const { stdout } = await place.bash('ninja --version').done;
    if (!/^1\.(\d|1[0-2])\./.test(stdout)) context.skip('This needs a ninja before 1.13');
    const job = place.job(['ninja'], { cwd: folderWith({ 'build.ninja': NINJA }), flags: ['--jobserver', '2'] });
    await lacksKnob(context, job.name, 'no-jobserver-client', /ninja has no jobserver client.*run it with -j 6\./);
    await context.expect.poll(async () => (await job.show()).missingKnob.text).toMatch(/with -j \d+\./);
    await cancel(job.name);
  });

  const JOBSERVER = ['--jobserver', '2'];
  test.for([
    ['no-jobserver', [], 'make', /without --jobserver.*--jobserver 6 -- make/],
    ['own-limit', JOBSERVER, 'make -j3', /a -j of its own/],
    ['slots-not-passed', JOBSERVER, 'MAKEFLAGS= make', /did not reach this make/],
    ['slots-not-passed', JOBSERVER, 'make -f own.mk', /its own files set -j/],
    ['may-rely-on-order', [], 'yes 1 | xargs -n 1 sleep', /has no -P.*-P 6/],
    ['no-farm', [], 'sleep 99', /No farm has been seen.*Its knobs are: affinity/],
  ])('%s: %j %s', async ([reason, flags, line, words], context) => {
    need(context, 'make');
    const cwd = folderWith({ Makefile: FARM, 'own.mk': `MAKEFLAGS += -j3\n${FARM}` });
    const job = place.job(['sh', '-c', line], { cwd, flags });
    await lacksKnob(context, job.name, reason, words);
    await cancel(job.name);
  });
});

describe.concurrent('the count of tasks', () => {
  test.for([2, 12])('takes in those of the last second, with %i workers', async (workers, { expect }) => {
    const job = place.job(['sh', '-c', `yes 0.9 | head -n 24 | xargs -P ${workers} -n 1 sleep`]);
    await job.done;
    const { tasks, precision } = (await job.show()).taskCount;
    expect(precision).not.toBe('exact');
    // A starved starter finds the farm only after its first tasks.
    expect([24, 24 - workers]).toContain(tasks);
  });

  test('is exact where the program reports its own', async (context) => {
    need(context, 'python3');
    const job = place.job([
      'python3',
      '-c',
      'import scansion\nwith scansion.ThreadFarm(3) as farm: list(farm.map(abs, range(57)))',
    ]);
    await job.done;
    context.expect((await job.show()).taskCount).toEqual({ tasks: 57, precision: 'exact' });
  });
});
