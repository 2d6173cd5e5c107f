// The profiles that the search takes by itself. It takes one only of a process that has a core to compute on.

import { existsSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { findProgram, need } from '../support/programs.ts';
import { needSampling } from '../support/sampling.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const searchProfile = async (job) => (await job.show()).profiles?.find(({ who }) => who === 'search');

/** The kernel does not restart a read from a socket that has a timeout, so any handled signal would fail it. */
const WITH_TIMED_INPUT = `import socket, struct, subprocess, sys
near, far = socket.socketpair()
far.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack('ll', 600, 0))
job = subprocess.Popen(sys.argv[1:], stdin=far)
near.sendall(sys.stdin.buffer.read())
near.close()
sys.exit(job.wait())`;
/** One thread computes, while the first blocks in that read. */
const READER = `const { Worker, isMainThread } = require('node:worker_threads');
function grind() { let sum = 0; for (let i = 1; i < 1e6; i++) sum += Math.sqrt(i); return sum; }
if (!isMainThread) for (;;) globalThis.sum = grind();
new Worker(__filename).on('online', () => { console.log(require('node:fs').readFileSync(0, 'utf8')); process.exit(); });`;

beforeEach((context) => {
  needSampling(context);
  need(context, 'python3');
  if (!existsSync(place.path('reader.cjs'))) writeFileSync(place.path('reader.cjs'), READER);
});

test.for(['0', '1'])(
  "it names a Node program's function and sends no signal, with SCANSION_NODE_AGENT=%s",
  async (agent) => {
    const name = place.newName();
    const command = [place.command, 'run', '--quiet', '--name', name, '--', 'node', 'reader.cjs'];
    const run = place.start('python3', ['-c', WITH_TIMED_INPUT, ...command], { env: { SCANSION_NODE_AGENT: agent } });
    const job = { show: () => place.get(`/jobs/${name}`) };
    await expect.poll(() => searchProfile(job)).toMatchObject({ state: 'done', method: 'perf' });
    expect((await searchProfile(job)).hot[0]).toMatchObject({
      name: 'grind',
      place: expect.stringMatching(/reader\.cjs:2$/),
    });
    run.child.stdin.end('hello');
    expect(await run.done).toMatchObject({ code: 0, stdout: 'hello\n', stderr: '' });
  },
);

test("a person's profile is taken beside the search's, with no profiler installed", async () => {
  const job = place.job([findProgram('sha256sum'), '/dev/zero'], { env: { PATH: dirname(process.execPath) } });
  await expect.poll(() => searchProfile(job)).toMatchObject({ state: 'done', method: 'perf' });
  const asked = await place.scansion(['profile', job.name, '--seconds', '1']).done;
  expect(asked).toMatchObject({ code: 0, stdout: expect.stringContaining('by the sampler'), stderr: '' });
  await place.scansion(['cancel', job.name]).done;
});
