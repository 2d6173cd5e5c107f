// Jobs that the server submits to a real Slurm.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { findFreePorts } from '@scansion/trial-cluster/loopback';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { slurmCluster } from '../support/slurm-cluster.ts';
import { emptyPlace } from '../support/vitest.ts';

const cluster = slurmCluster({ cores: 8 });
const place = emptyPlace({ onTestFinished: afterAll });
// Slurm reads % in the name of a file.
place.home = place.path('100%j');
const servers = [];

/** The server finds Slurm's commands through scripts that note each call. */
async function serve(port = 0) {
  const env = {
    ...cluster.env,
    PATH: `${place.path('spies')}:${process.env.PATH}`,
    SCANSION_TOKEN: 'very-secret-token',
  };
  servers.push(await place.serve({ port, env }));
}

beforeAll(async () => {
  if (!cluster.env.SLURM_CONF) return;
  mkdirSync(place.home);
  symlinkSync(place.home, place.path('home'));
  mkdirSync(place.path('spies'));
  for (const program of ['squeue', 'scontrol', 'sbatch', 'scancel']) {
    const real = findProgram(program);
    const script = `#!/bin/sh\necho ${program} $(date +%s%3N) >>'${place.path('calls')}'\nexec ${real} "$@"\n`;
    writeFileSync(place.path(`spies/${program}`), script, { mode: 0o755 });
  }
  await serve();
});

const say = (...args) => place.scansion(args).done;
const show = (id) => place.get(`/jobs/${id}`);
const slurmState = async (id) =>
  cluster.ask('squeue', '-h', '-t', 'all', '-o', '%T', '-j', (await show(id)).match.slurm.jobId);
/** It notes each start, and runs until its gate exists. */
const gated = (name, status = 0) => [
  '--',
  'sh',
  '-c',
  `echo start >>${name}.log; until [ -e ${name}.gate ]; do sleep 0.1; done; exit ${status}`,
];

async function submit(...args) {
  const { stdout, stderr, code } = await say('submit', '--on', 'slurm', ...args);
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

// These share the machine with each other, so on a busy one each takes as long as all of them.
describe.concurrent('while all is well', { timeout: 240_000 }, () => {
  test('a job is submitted, watched, tuned and cancelled', async ({ expect }) => {
    const id = await submit('--cores', '2', '--memory', '300M', '--', 'sh', '-c', 'yes 0.2 | xargs -P 1 -n 1 sleep');
    await expect.poll(() => show(id)).toMatchObject({ id, state: 'running', pattern: 'farm' });
    const { host, match } = await show(id);
    expect(await cluster.ask('squeue', '-h', '-o', '%N %C %m', '-j', match.slurm.jobId)).toBe(`${host} 2 300M`);
    expect(match).toMatchObject({ chosen: host, slurm: { node: host, partition: 'main' } });
    await expect
      .poll(async () => (await place.get('/hosts')).slurm.nodes.find(({ name }) => name === host).jobs)
      .toContainEqual(expect.objectContaining({ id }));
    expect((await say('tune', id, 'workers=3')).code).toBe(0);
    await expect.poll(async () => (await show(id)).knobs[0]).toMatchObject({ name: 'workers', value: 3 });
    expect((await say('cancel', id)).stdout).toContain('cancelled');
    await expect.poll(() => cluster.ask('squeue', '-h', '-j', match.slurm.jobId)).toBe('');
  });

  test('a sweep runs each setting there, all on one node', async ({ expect }) => {
    const words = ['--on', 'slurm', '--vary', 'n=1,2', '--repeat', '1', '--json', '--', 'sleep', '0.{n}'];
    const { settings } = JSON.parse((await say('sweep', ...words)).stdout);
    const runs = await Promise.all(settings.flatMap(({ jobs }) => jobs.map(show)));
    const { host } = runs[0];
    expect(runs).toMatchObject(Array(2).fill({ state: 'succeeded', host, match: { slurm: { node: host } } }));
  });

  test('words reach the job as they are, and Slurm holds neither them nor a token', async ({ expect }) => {
    const words = ["it's", '"a b"', '\n#SBATCH --partition=short\n', '%j', '$(touch injected)', '', '--wrap=x'];
    const name = '%j "x"\n#SBATCH -p short';
    const program = `fs.writeFileSync('words.json', JSON.stringify([process.argv.slice(1), process.env, process.umask()])); setInterval(() => fs.existsSync('words.gate') && process.exit(3), 100)`;
    const id = await submit('--name', name, '--', process.execPath, '-e', program, '--', ...words);
    await expect.poll(() => show(id)).toMatchObject({ state: 'running', name });
    await expect.poll(() => existsSync(place.path('words.json')) && place.read('words.json')).toContain('SLURM_JOB_ID');
    const [argv, env, umask] = JSON.parse(place.read('words.json'));
    expect([argv, env.SLURM_JOB_PARTITION, umask]).toEqual([words, 'main', process.umask()]);
    const launches = place.path('home/slurm/launches');
    const orders = readdirSync(launches).filter((file) => file.endsWith('.order'));
    const ticket = orders
      .flatMap((file) =>
        existsSync(`${launches}/${file}`) ? JSON.parse(readFileSync(`${launches}/${file}`, 'utf8')) : [],
      )
      .find(({ order }) => order.job === id).server.token;
    const stored = execFileSync(
      'sh',
      ['-c', 'cat "$0"/state/hash.*/job."$1"/*', dirname(cluster.env.SLURM_CONF), env.SLURM_JOB_ID],
      { encoding: 'latin1' },
    );
    expect(stored).toContain('launch');
    const listed = [
      await cluster.ask('scontrol', '-dd', 'show', 'job', env.SLURM_JOB_ID),
      await cluster.ask('squeue', '-o', '%all'),
    ];
    for (const secret of [place.token, ticket, 'injected'])
      expect([stored, ...listed, JSON.stringify(env)].join()).not.toContain(secret);
    const answer = await fetch(`${place.url}/api/v1/jobs`, { headers: { authorization: `Bearer ${ticket}` } });
    expect(answer.status).toBe(403);
    writeFileSync(place.path('words.gate'), '');
    expect((await say('wait', id)).code).toBe(3);
  });

  test("a second run's flags are learned from the first", async ({ expect }) => {
    const job = ['--name', 'learner', '--', 'sh', '-c', 'echo hello; sleep 1'];
    const id = await submit(...job);
    expect((await say('wait', id)).code).toBe(0);
    expect((await place.get(`/jobs/${id}/output`)).text).toBe('hello\n');
    expect((await show(id)).match.slurm.flags).toEqual(['--partition=main', '--cpus-per-task=1']);
    expect(await submit('--dry-run', ...job)).toMatch(/sbatch --partition=main --cpus-per-task=1 --mem=160M --time=6/);
  });

  test('nodes are benchmarked by jobs, and requirements and ranks then choose among them', async ({ expect }) => {
    await say('benchmark', 'add', 'which', '--', 'sh', '-c', '[ $SLURMD_NODENAME = node2 ] || sleep 2');
    expect((await say('submit', '--on', 'slurm', '--require', 'app.which > 1', '--', 'true')).stderr).toContain(
      'benchmark run --on slurm',
    );
    const ids = (await say('benchmark', 'run', 'which', '--on', 'slurm')).stdout.trim().split('\n');
    for (const id of ids) await expect.poll(() => show(id)).toMatchObject({ state: 'succeeded' });
    expect((await say('benchmark', 'list')).stdout).toMatch(/node1 .*runs\/h\nnode2 .*runs\/h/);
    const placed = async (...args) => {
      const id = await submit(...args, '--', 'true');
      await say('wait', id);
      return (await show(id)).match;
    };
    const [ranked, required] = await Promise.all([
      placed('--rank', 'app.which'),
      placed('--require', 'has(labels.rack2)'),
    ]);
    expect(ranked).toMatchObject({ chosen: 'node2', hosts: [{ name: 'node2' }, { name: 'node1', eligible: true }] });
    expect(required).toMatchObject({ chosen: 'node2', hosts: [{ name: 'node2' }, { name: 'node1', eligible: false }] });
  });

  test.for([
    [['--partition', 'nowhere'], /invalid partition.*--partition: main, short/is],
    [['--cores', '999'], /node1 has 8 cores.*sbatch failed: ".+".*fewer --cores/s],
    [['--memory', '1T'], /needs 1 TiB.*node configuration is not available.*less --memory/s],
    [['--partition', 'short', '--time', '2h'], /PartitionTimeLimit.*shorter --time/s],
    [['--time', 'soon'], /"soon" is not a time limit/],
  ])('%j is refused with the cause and the fix, and leaves no job', async ([flags, message], { expect }) => {
    const { code, stderr } = await say('submit', '--on', 'slurm', '--name', 'refused', ...flags, '--', 'true');
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect((await place.get('/jobs?search=refused')).total).toBe(0);
  });

  test('a missing program fails with its cause, and a scancel from outside cancels', async ({ expect }) => {
    const [missing, doomed] = await Promise.all([submit('--', 'no-such-program'), submit(...gated('doomed'))]);
    await expect.poll(() => show(doomed)).toMatchObject({ state: 'running' });
    await cluster.ask('scancel', (await show(doomed)).match.slurm.jobId);
    await say('wait', doomed);
    expect(await show(doomed)).toMatchObject({
      state: 'cancelled',
      headline: { text: expect.stringContaining('cancelled in Slurm') },
    });
    expect((await say('wait', missing)).code).toBe(127);
    expect((await show(missing)).headline.text).toMatch(/did not start on node.*command not found/);
  });

  test.for([
    ['absent', (bare) => ({ PATH: bare.directory }), /has no Slurm.*command not found.*try-slurm/],
    ['down', (bare) => ({ SLURM_CONF: bare.path('slurm.conf') }), /Unable to contact slurm controller.*scontrol ping/],
  ])('a server whose Slurm is %s says so, and what to do', async ([, variables, message], context) => {
    const bare = emptyPlace(context);
    const [port] = await findFreePorts(1);
    const conf = readFileSync(cluster.env.SLURM_CONF, 'utf8').replace(/SlurmctldPort=\d+/, `SlurmctldPort=${port}`);
    writeFileSync(bare.path('slurm.conf'), conf.replace(/MessageTimeout=\d+/, 'MessageTimeout=2'));
    await bare.serve({ env: variables(bare) });
    const { code, stderr } = await bare.scansion(['submit', '--on', 'slurm', '--', 'true']).done;
    context.expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  });
});

test('a waiting job, a failed node and a restart of the server all end in the right state', async () => {
  const on = (node) => ['--require', `host.name == "${node}"`];
  const [ended, kept, failed] = await Promise.all([
    submit(...on('node1'), ...gated('ended', 5)),
    submit(...on('node1'), ...gated('kept')),
    submit(...on('node2'), ...gated('failed')),
  ]);
  for (const id of [ended, kept, failed]) await expect.poll(() => show(id)).toMatchObject({ state: 'running' });
  const [waiting, unwanted] = await Promise.all(
    ['waiting', 'unwanted'].map((name) => submit('--cores', '8', ...on('node1'), '--', 'touch', name)),
  );
  await expect
    .poll(async () => (await show(waiting)).match)
    .toMatchObject({ chosen: null, slurm: { reason: expect.stringMatching(/Resources|Priority/) } });
  expect((await show(waiting)).headline.text).toMatch(/Slurm has it queued as job \d+ \((Resources|Priority)\)/);
  await say('cancel', unwanted);
  await expect.poll(() => slurmState(unwanted)).toBe('CANCELLED');

  const { port } = new URL(place.url);
  const endedJobId = (await show(ended)).match.slurm.jobId;
  servers[0].child.kill('SIGKILL');
  await servers[0].exited;
  writeFileSync(place.path('ended.gate'), '');
  await cluster.ask('scontrol', 'update', 'NodeName=node2', 'State=DOWN', 'Reason=a fan broke');
  await expect.poll(() => cluster.ask('squeue', '-h', '-j', endedJobId)).toBe('');
  await serve(port);

  await expect.poll(() => show(ended)).toMatchObject({ state: 'failed', exitCode: 5 });
  await expect
    .poll(() => show(failed))
    .toMatchObject({ state: 'lost', match: { chosen: 'node2', slurm: { state: 'NODE_FAIL' } } });
  expect((await say('hosts')).stdout).toMatch(/^node1 +mixed.*\nnode2 +down.*a fan broke/m);
  writeFileSync(place.path('kept.gate'), '');
  for (const id of [kept, waiting]) expect((await say('wait', id)).code).toBe(0);
  expect(['ended', 'kept', 'failed'].map((name) => place.read(`${name}.log`))).toEqual(Array(3).fill('start\n'));
  expect(['waiting', 'unwanted'].map((name) => existsSync(place.path(name)))).toEqual([true, false]);

  // However many jobs there were, looks at the queue kept their distance. The restart may have cut one gap short.
  const times = [...place.read('calls').matchAll(/^squeue (\d+)/gm)].map(([, ms]) => Number(ms));
  expect(times.filter((ms, at) => ms - times[at - 1] < 1900).length).toBeLessThanOrEqual(1);
});
