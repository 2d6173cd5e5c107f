// Each kind of job has its own places for a word of its command. A link that hides commands is told of none.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { ROUTES } from '../../apps/server/src/http/routes.ts';
import { filesHolding } from '../support/files-holding.ts';
import { MPIRUN, OPEN_MPI } from '../support/open-mpi.ts';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { needSampling } from '../support/sampling.ts';
import { slurmCluster } from '../support/slurm-cluster.ts';
import { emptyPlace } from '../support/vitest.ts';

const SECRET = 'hunter2';
const cluster = slurmCluster();
const place = emptyPlace({ onTestFinished: afterAll });
const cwd = place.path(`in-${SECRET}`);
const PATHS = Object.values(ROUTES)
  .flat()
  .filter(({ method, permission, sends, atRoot }) => method === 'GET' && permission === 'read' && !sends && !atRoot)
  .map(({ path }) => path);
let ticket = '';

beforeAll(async () => {
  mkdirSync(cwd);
  await place.serve({ env: cluster.env });
  const { path } = await ask('/links', place.token, { name: 'lobby', hidesCommands: true }).then(JSON.parse);
  ticket = path.split('token=')[1];
});

async function ask(path, token, body) {
  return (await place.request(`${body ? 'POST' : 'GET'} ${path}`, body, token)).text();
}

/** Reads every route with the link, and answers with what it was told of the job itself. */
async function readHidden(expect, job, profile = 'none') {
  const values = { job, other: job, profile };
  for (const path of [...PATHS, '/jobs/:job?atSeconds=1']) {
    const filled = path.replace(/:(\w+)/g, (_, name) => values[name] ?? 'too-few-workers');
    expect(await ask(filled, ticket), filled).not.toContain(SECRET);
  }
  return JSON.parse(await ask(`/jobs/${job}`, ticket));
}

const stateOf = (job) => async () => (await place.get(`/jobs/${job}`)).state;

describe.concurrent('a link that hides commands', () => {
  test("gets nothing from a process's title, or from a profile of code with no name", async (context) => {
    const { expect } = context;
    need(context, 'gcc');
    needSampling(context);
    writeFileSync(join(cwd, 'spin.c'), 'static void spin(void) { for (;;); } void enter(void) { spin(); }');
    writeFileSync(
      join(cwd, 'main.c'),
      '#include <sys/prctl.h>\nvoid enter(void); int main(int c, char **v) { prctl(PR_SET_NAME, v[1]); enter(); }',
    );
    const build = `gcc -shared -fPIC -s -o lib${SECRET}.so spin.c && gcc -o titled main.c $PWD/lib${SECRET}.so`;
    expect((await place.bash(build, { cwd }).done).code).toBe(0);
    const job = place.job(['./titled', `npm run ${SECRET}`], { cwd });
    await expect.poll(async () => JSON.stringify((await job.show()).findings ?? [])).toContain(`npm run ${SECRET}`);
    await ask(`/jobs/${job.name}/profiles`, place.token, { seconds: 1 });
    const isWanted = ({ state, who }) => state === 'done' && who !== 'search';
    await expect.poll(async () => (await job.show()).profiles.some(isWanted)).toBe(true);
    const { id } = (await job.show()).profiles.find(isWanted);
    expect(await ask(`/jobs/${job.name}/profiles/${id}`, place.token)).toContain(`lib${SECRET}.so`);

    const { processes, findings } = await readHidden(expect, job.name, id);
    expect(processes).toMatchObject([{ program: 'npm …' }]);
    expect(findings.map(({ summary }) => summary)).toContainEqual(expect.stringMatching(/^npm … \w+ /));
    await place.post(`/jobs/${job.name}/cancel`);
    await job.done;
    await readHidden(expect, job.name, id);
  });

  test('is not told the script that a job is named after, and cannot search for it', async ({ expect }) => {
    writeFileSync(join(cwd, `${SECRET}.py.sh`), 'exit 3');
    await place.scansion(['run', '--', 'sh', `${SECRET}.py.sh`], { cwd }).done;
    const { id } = await place.get(`/jobs/${SECRET}.py.sh`);
    await expect.poll(() => ask('/overview', place.token)).toContain(`${SECRET}.py.sh`);
    expect(await readHidden(expect, id)).toMatchObject({ name: 'sh …' });
    expect(JSON.parse(await ask('/jobs?search=.py.sh', ticket)).total).toBe(0);
  });

  test('gets nothing from an MPI job', async (context) => {
    const { expect } = context;
    need(context, 'mpicc', 'libopenmpi-dev');
    await place.start('mpicc', ['-o', 'heat', join(ROOT, 'examples/heat.c')], { cwd }).done;
    const argv = [...MPIRUN, '-x', `CASE=${SECRET}`, join(cwd, 'heat'), '--iterations', '200', '--size', '64'];
    const job = place.job(argv, { cwd, env: OPEN_MPI });
    await job.done;
    expect(JSON.stringify(await job.show())).toContain(SECRET);
    expect((await readHidden(expect, job.name)).ranks).toMatchObject([{ program: 'heat' }, { program: 'heat' }]);
  });

  test('gets nothing from a batch script, or from a job sent to Slurm, whether or not it starts', async ({
    expect,
  }) => {
    const script = `#!/bin/sh\n$S run --name batch -- srun -N2 sh -c 'sleep 2' ${SECRET}\n`;
    writeFileSync(join(cwd, `${SECRET}.sh`), script);
    await place.bash(`sbatch -N2 ${SECRET}.sh`, { cwd, env: cluster.env }).done;
    const send = (name, job) => ask('/jobs', place.token, { on: 'slurm', job: { name, ...job } });
    await send('sent', { directory: cwd, command: ['sh', '-c', 'echo "$1" >got', SECRET, '--token=swordfish'] });
    await send('stuck', { directory: join(cwd, 'missing'), command: ['true'] });
    for (const [job, state] of Object.entries({ batch: 'succeeded', sent: 'succeeded', stuck: 'failed' })) {
      await expect.poll(stateOf(job)).toBe(state);
      expect(await ask(`/jobs/${job}`, place.token)).toContain(SECRET);
      await readHidden(expect, job);
    }
    expect((await readHidden(expect, 'stuck')).headline.text).toMatch(/^It did not start on node\d\.$/);
    expect(place.read(`in-${SECRET}/got`)).toBe('--token=swordfish\n');
    expect(filesHolding(place.home, 'swordfish')).toEqual([]);
  });
});
