// Jobs on a node that has only the light starter and no server, and their way to the server afterwards.
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { among, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const importing = (...paths) => place.scansion(['import', ...paths]).done;

/** An empty folder, with a copy of the one file in it. */
function node(name, env = {}) {
  const cwd = place.path(name);
  mkdirSync(cwd);
  cpSync(join(ROOT, 'dist/scansion-starter.cjs'), join(cwd, 'scansion'));
  const own = { SCANSION_HOME: join(cwd, 'home'), NODE_PATH: '', ...env };
  return (...args) => place.start('./scansion', args, { cwd, env: own });
}

const endless = ['sh', '-c', 'yes 0.7 | xargs -P 1 -n 1 sleep & read line; kill $!; exit 3'];

describe.concurrent('a node with no server', () => {
  test('its run comes in whole, once, with its findings and its own times', async ({ expect }) => {
    const startedAt = Date.now();
    const job = node('whole')('run', '--name', 'far', '--log', '--record', 'a run', '--', ...endless);
    await expect.poll(() => job.stderr).toContain('to a run');
    await expect.poll(() => place.read('whole/a run').match(/"farm.busyWorkers"/g)?.length ?? 0).toBeGreaterThan(6);
    const runningAt = Date.now();
    expect((await importing('whole/a run')).stderr).toContain("stops before the job's end");
    job.child.stdin.end('\n');
    expect(await job.done).toMatchObject({ code: 3, stderr: expect.stringContaining("scansion import 'a run'") });
    expect(readdirSync(place.path('whole/home'))).toEqual(['cache']);

    expect(await importing('whole/a run')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Imported far/),
      stderr: '',
    });
    const shown = await place.get('/jobs/far');
    expect(shown).toMatchObject({ state: 'failed', exitCode: 3, pattern: 'farm', findings: among('too-few-workers') });
    expect(shown.startedAt).toBeGreaterThan(startedAt);
    expect(shown.startedAt).toBeLessThan(runningAt - 4000);
    expect((await importing('whole/a run')).stdout).toMatch(/^Nothing new for far/);
    expect(await place.get('/jobs/far')).toEqual(shown);
  });

  test('runs that share one name overwrite nothing, and a damaged or newer file stops no other', async ({ expect }) => {
    const run = node('many');
    const names = ['first', 'second', 'third', 'fourth'];
    const record = (name) => run('run', '--name', name, '--record', 'run.scansion', '--', 'sleep', '1.2').done;
    await Promise.all(names.map(record));
    const files = readdirSync(place.path('many')).filter((name) => name.startsWith('run.scansion'));
    const edit = (name, change) => {
      const file = `many/${files.find((each) => place.read(`many/${each}`).includes(`"name":"${name}"`))}`;
      writeFileSync(place.path(file), change(place.read(file)));
    };
    edit('second', (text) => text.replace('"sample.seconds":', '"sample.seconds":9'));
    edit('third', (text) => text.replace('recording 1', 'recording 2'));
    edit('fourth', (text) => text.slice(0, 200));
    const before = files.map((name) => place.read(`many/${name}`));
    const { code, stdout, stderr } = await importing('many/run.scansion');
    expect([code, stdout.match(/Imported \w+/g).sort()]).toEqual([1, ['Imported first', 'Imported second']]);
    for (const fault of [/1 damaged line/, /format 2.*Upgrade/, /first line.*cut or damaged/])
      expect(stderr).toMatch(fault);
    expect(await place.get('/jobs/second')).toMatchObject({ state: 'succeeded', events: [{ kind: 'damaged' }] });
    expect((await importing('many')).stdout.match(/Nothing new/g)).toHaveLength(2);
    expect(files.map((name) => place.read(`many/${name}`))).toEqual(before);
  });

  test('the tasks of one step, given one file name, come in as one job', async ({ expect }) => {
    const step = { SLURM_JOB_ID: '41', SLURM_STEP_ID: '0', SLURM_STEP_NUM_TASKS: '2', TMPDIR: place.directory };
    const times = { SLURM_JOB_START_TIME: '1', SLURM_JOB_END_TIME: '61' };
    for (const task of ['0', '1']) {
      const run = node(`node${task}`, { ...step, ...times, SLURM_PROCID: task, SLURMD_NODENAME: `node${task}` });
      await run('run', '--name', 'step', '--record', '../step.scansion', '--', 'sh', '-c', `exit ${task}`).done;
    }
    cpSync(place.path('step.scansion'), place.path('half'));
    expect((await importing('half')).stderr).toContain('1 of the 2 tasks');
    expect(await importing('step.scansion')).toMatchObject({
      stdout: expect.stringContaining('2 starters'),
      stderr: '',
    });
    expect(await place.get('/jobs/step')).toMatchObject({ state: 'failed', exitCode: 1, hosts: ['node0', 'node1'] });
  });

  test('what is no recording gets a message', async ({ expect }) => {
    mkdirSync(place.path('empty'));
    const { code, stderr } = await importing('missing', 'empty', process.execPath, '/dev/null');
    expect([code, ...stderr.trim().split('\n')]).toEqual([
      1,
      ...[/no such file/, /holds no recording/, /does not begin as/, /not a plain file/].map((text) =>
        expect.stringMatching(text),
      ),
    ]);
  });
});

describe.concurrent('the light starter', () => {
  test('reports live with no home to write to, and gives Python its client', async (context) => {
    need(context, 'python3');
    const env = { SCANSION_URL: place.url, SCANSION_TOKEN: place.token, TMPDIR: place.directory };
    const run = node('live', { ...env, SCANSION_HOME: '/dev/null/home' });
    const job = run('run', '--name', 'live', '--', 'python3', '-c', 'import scansion; print("has it")');
    context.expect(await job.done).toMatchObject({ code: 0, stdout: 'has it\n' });
    context.expect((await place.get('/jobs/live')).state).toBe('succeeded');
  });

  test('builds the MPI probe from the source that it carries, and starts no server', async (context) => {
    need(context, 'mpicc', 'libopenmpi-dev');
    const run = node('mpi', { SCANSION_MPI: '1' });
    const { stdout, stderr } = await run('run', '--', 'sh', '-c', 'cat /proc/$$/maps').done;
    context.expect(stdout).toMatch(/mpi\/home\/cache\/mpi-probe-\w+\.so/);
    context.expect(stderr).toContain('waits in');
    context
      .expect(await run('serve').done)
      .toMatchObject({ code: 1, stderr: context.expect.stringMatching(/light starter.*full installation/) });
    context.expect((await importing('mpi/home/spool')).stdout).toMatch(/^Imported cat/);
  });

  test('is what `scansion starter` writes', async ({ expect }) => {
    expect((await place.scansion(['starter', '-o', 'copy']).done).code).toBe(0);
    expect(readFileSync(place.path('copy')).equals(readFileSync(join(ROOT, 'dist/scansion-starter.cjs')))).toBe(true);
  });
});
