// m + n: each launcher runs the same starter, and each tool speaks only TDP. So a row of either table below knows
// nothing of the other. An agent takes jobs only on an idle host, so this runs while no other test does.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, test, vi } from 'vitest';
import { startCondor } from '../support/condor-pool.ts';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { slurmCluster } from '../support/slurm-cluster.ts';
import { emptyPlace } from '../support/vitest.ts';

const cluster = slurmCluster();
const place = emptyPlace({ onTestFinished: afterAll });
const far = emptyPlace({ onTestFinished: afterAll });
/** HTCondor needs a server of a plain user's. */
const plain = emptyPlace({ onTestFinished: afterAll });

/** What comes between `scansion` and the job's own flags. */
const LAUNCHERS = {
  terminal: ['run'],
  agent: ['submit', '--on', 'pool'],
  Slurm: ['submit', '--on', 'slurm'],
  peer: ['submit', '--on', 'far'],
  // Its pool runs only where the network is isolated.
  ...(process.env.SCANSION_TEST_IS_ISOLATED && { HTCondor: ['submit', '--on', 'condor'] }),
};

/** The job below holds 40 files open and 64 MiB. */
const TOOLS = {
  'the monitor': { flags: [], metric: 'memory.bytes', least: 64 * 2 ** 20 },
  'an outside tool': {
    flags: ['--tool', `python3 '${join(ROOT, 'examples/tools/open-files.py')}'`],
    metric: 'files.open',
    least: 40,
  },
};

const JOB = `
import os, sys, time
held = [open("/dev/null") for _ in range(40)], b"x" * (64 << 20)
while not os.path.exists(sys.argv[1]): time.sleep(0.1)
sys.exit(3)`;

beforeAll(async () => {
  await Promise.all([place.serve({ env: cluster.env }), far.serve({ env: cluster.env })]);
  const { token } = await far.post('/tokens', { name: 'home', role: 'peer' });
  await place.post('/peers', { name: 'far', url: far.url, token });
  if (LAUNCHERS.HTCondor) await startCondor(plain).then(() => plain.serve());
  place.scansion(['agent', '--name', 'desk']);
  await vi.waitUntil(async () => (await place.get('/hosts')).hosts[0]?.state === 'idle', {
    timeout: 80_000,
    interval: 100,
  });
});

const pairs = Object.keys(LAUNCHERS).flatMap((launcher) => Object.keys(TOOLS).map((tool) => [launcher, tool]));

test.concurrent.for(pairs)('a job from %s is measured by %s', async ([launcher, tool], context) => {
  const { expect } = context;
  need(context, 'python3');
  const { flags, metric, least } = TOOLS[tool];
  const from = launcher === 'HTCondor' ? plain : place;
  const name = from.newName();
  from.scansion([
    ...LAUNCHERS[launcher],
    '--name',
    name,
    ...flags,
    '--',
    'python3',
    '-c',
    JOB,
    from.path(`${name}.gate`),
  ]);
  await expect.poll(async () => Math.max(...(await from.series(name, metric)))).toBeGreaterThanOrEqual(least);
  writeFileSync(from.path(`${name}.gate`), '');
  await expect.poll(() => from.get(`/jobs/${name}`)).toMatchObject({ state: 'failed', exitCode: 3 });
});
