import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { slurmCluster } from '../support/slurm-cluster.ts';
import { emptyPlace } from '../support/vitest.ts';

const cluster = slurmCluster({ cores: 8 });
const place = emptyPlace({ onTestFinished: afterAll });

const SERVER_VARIABLES = { 'BASH_FUNC_module%%': '() { :; }', 'a.b': 'c', PS1: '$ ', IFS: ':', SHLVL: '7' };
/** As a benchmark job leaves it. Node1 is much the faster. */
const scoreOf = (node) => ({
  name: 'float',
  level: 'micro',
  round: 0,
  score: node === 'node1' ? 9e9 : 1e9,
  note: null,
});

const serve = (where, env = {}) => where.serve({ env: { ...cluster.env, ...env } });

beforeAll(async () => {
  if (!cluster.env.SLURM_CONF) return;
  const { username } = userInfo();
  await cluster.ask('scontrol', 'create', 'PartitionName=staff', 'Nodes=node2', 'Hidden=YES');
  const reserved = ['Nodes=node2', 'CoreCnt=2', 'StartTime=now', 'Duration=60', `Users=${username}`];
  await cluster.ask('scontrol', 'create', 'ReservationName=class', ...reserved);
  // Slurm hides nothing from its own user, so this scontrol does what it does for any other.
  const real = findProgram('scontrol');
  mkdirSync(place.path('bin'));
  const hiding = `case " $* " in *" --all "*) exec ${real} "$@";; esac\n${real} "$@" | sed '/Hidden=YES/d; s/,staff//'`;
  writeFileSync(place.path('bin/scontrol'), `#!/bin/sh\n${hiding}\n`, { mode: 0o755 });
  for (const node of ['node1', 'node2']) {
    mkdirSync(`${place.home}/slurm/scores/${node}`, { recursive: true, mode: 0o700 });
    writeFileSync(`${place.home}/slurm/scores/${node}/float.json`, JSON.stringify(scoreOf(node)));
  }
  await serve(place, { ...SERVER_VARIABLES, PATH: `${place.path('bin')}:${process.env.PATH}` });
});

const say = (...args) => place.scansion(args).done;

/** Answers with what the job printed. */
async function outputOf(...args) {
  const { code, stdout, stderr } = await say('submit', '--on', 'slurm', ...args);
  expect(code, stderr).toBe(0);
  const id = stdout.trim();
  expect((await say('wait', id)).code).toBe(0);
  return (await place.get(`/jobs/${id}/output`)).text;
}

describe.concurrent('submit --on slurm', { timeout: 240_000 }, () => {
  const report = ['--', 'sh', '-c', 'echo $SLURMD_NODENAME $SLURM_JOB_PARTITION $SLURM_JOB_RESERVATION'];

  test.for([
    ['--partition staff', 'node2 staff'],
    ['--constraint rack2', 'node2 main'],
    ['--reservation class', 'node2 main class'],
    ['--qos normal', 'node1 main'],
  ])('%s runs on %s, though node1 ranks first', async ([flags, where], { expect }) => {
    expect(await outputOf('--rank', 'bench.float', ...flags.split(' '), ...report)).toBe(`${where}\n`);
  });

  test('a job file gives them too, and a dry run names the node that they leave', async ({ expect }) => {
    const text = 'command: "true"\nrank: bench.float\nslurm: { qos: normal, constraint: rack2, reservation: class }';
    writeFileSync(place.path('job.yaml'), text);
    const { match } = JSON.parse(
      (await say('submit', '--on', 'slurm', '--dry-run', '--json', '-f', 'job.yaml')).stdout,
    );
    expect(match.chosen).toBe('node2');
    expect(match.slurm.flags.join(' ')).toContain('--qos=normal --constraint=rack2 --reservation=class');
  });

  test.for([
    ['--constraint rack9', /Invalid feature.*Give a --constraint/s],
    ['--reservation party', /reservation is invalid.*Give a --reservation/s],
    ['--partition nowhere', /--partition: main, short \(up to 30 min\)\./],
  ])('%s is refused, and leaves no job', async ([flags, message], { expect }) => {
    const { code, stderr } = await say(
      'submit',
      '--on',
      'slurm',
      '--name',
      'refused',
      ...flags.split(' '),
      '--',
      'true',
    );
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect((await place.get('/jobs?search=refused')).total).toBe(0);
  });

  test("the job has the server's variables and functions as they are", async ({ expect }) => {
    const entries = (await outputOf('--', 'env')).split('\n');
    expect(entries).toEqual(expect.arrayContaining(Object.entries(SERVER_VARIABLES).map((entry) => entry.join('='))));
  });

  test('a job is not held to the best node when the site keeps it off that one', async (context) => {
    const other = emptyPlace(context);
    await serve(other, { SBATCH_CONSTRAINT: 'rack2' });
    const ranked = ['--rank', 'host.name == "node1" ? 1 : 0'];
    const { stdout, stderr } = await other.scansion(['submit', '--on', 'slurm', ...ranked, '--', 'true']).done;
    context.expect((await other.scansion(['wait', stdout.trim()]).done).code, stderr).toBe(0);
  });

  test("the nodes' scores move from their files into the store, and are in a backup", async (context) => {
    context.expect(readdirSync(`${place.home}/slurm/scores/node1`)).toEqual([]);
    const restored = emptyPlace(context);
    mkdirSync(restored.home, { mode: 0o700 });
    context.expect((await say('backup', `${restored.home}/scansion.duckdb`)).code).toBe(0);
    await serve(restored);
    const { nodes } = (await restored.get('/hosts')).slurm;
    context.expect(nodes.map(({ benchmarks }) => benchmarks.results)).toEqual([[scoreOf('node1')], [scoreOf('node2')]]);
  });
});
