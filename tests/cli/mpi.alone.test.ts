import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MPIRUN, OPEN_MPI } from '../support/open-mpi.ts';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();

// It needs an idle core: a rank that loses its core between two tests seems to work until it has one again.
test('a loop of tests is waiting', async (context) => {
  need(context, 'mpicc', 'libopenmpi-dev');
  const [calls, gate] = [place.path('calls'), place.path('gate')];
  execFileSync('mpicc', ['-o', calls, join(ROOT, 'packages/mpi-probe/test/calls.c'), '-pthread']);
  const run = place.job([...MPIRUN, calls, 'poll', gate], { env: OPEN_MPI });
  try {
    const latest = async () => (await place.series(run.name, 'mpi.waitShare', '/Pattern/rank-0')).at(-1);
    await expect.poll(latest).toBeGreaterThan(0.9);
  } finally {
    writeFileSync(gate, '');
  }
  expect(await run.done).toMatchObject({ code: 0, stderr: '' });
});
