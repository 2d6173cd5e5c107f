// `submit --gpus` on a real Slurm, whose nodes each have two files for cards.
import { afterAll, expect, test } from 'vitest';
import { gate, submitFrom } from '../support/gates.ts';
import { slurmCluster } from '../support/slurm-cluster.ts';
import { emptyPlace } from '../support/vitest.ts';

const cluster = slurmCluster({ gpuFiles: ['/dev/zero', '/dev/full'] });
const place = emptyPlace({ onTestFinished: afterAll });

test("a job gets the cards that it asks for, and the Hosts screen counts Slurm's", async () => {
  await place.serve({ env: cluster.env });
  const { command, open } = gate(place, 0, 'echo "$CUDA_VISIBLE_DEVICES $SLURM_GPUS_ON_NODE"');
  const id = await submitFrom(place, ['--on', 'slurm', '--gpus', '2', ...command]);
  await expect.poll(async () => (await place.scansion(['logs', id]).done).stdout).toBe('0,1 2\n');
  const counts = async () =>
    (await place.get('/hosts')).slurm.nodes.map(({ gpus, allocated }) => [gpus, allocated.gpus ?? 0]).sort();
  await expect.poll(counts).toEqual([
    [2, 0],
    [2, 2],
  ]);
  open();
  const refused = await place.scansion(['submit', '--on', 'slurm', '--gpus', '3', '--', 'true']).done;
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('2 GPUs, and the job needs 3') });
});
