// A damaged frame is refused alone or stored, and either way all that reads the job goes on working.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedJson } from '../../packages/protocol/src/damage.fixture.ts';
import { farmFrame } from '../support/farm-frames.ts';
import { serve } from '../support/in-process.ts';

const { samples, status } = farmFrame(2, 2);
const hot = { name: 'solve', place: 'a.c' };
const call = { name: 'MPI_Wait', kind: 'wait', count: 1, seconds: 1, bytes: 8 };
const row = { pid: 7, parentPid: 1, program: 'xz', command: 'xz', doing: 'running', cpuCores: 1, memoryBytes: 9 };
const profile = { id: 'p', who: 'ada', pid: 7, program: 'xz', state: 'done', method: 'perf', atSeconds: 1, seconds: 1 };
const FRAME = {
  atSeconds: 2,
  samples,
  spans: [[0, 1, 2, 1, 1]],
  callTree: {
    profile: 'p',
    functions: [hot],
    nodes: [
      [-1, 0, 1],
      [0, 0, 2],
    ],
  },
  status: {
    ...status,
    processes: [{ ...row, threads: 1, ageSeconds: 2, charted: true }],
    programs: [{ program: 'xz', cpuSeconds: 2, peakMemoryBytes: 9 }],
    totals: { cpuSeconds: 2, peakMemoryBytes: 9 },
    ranks: [{ rank: 0, pid: 7, program: 'xz', cpus: '0', elapsedSeconds: 2, calls: [call] }],
    profiles: [{ ...profile, samples: 3, costSeconds: 0, hot: [{ ...hot, share: 1 }], note: null }],
  },
  events: [{ kind: 'phase', text: 'solve' }],
  output: 'a line\n',
};
const READS = ['', '?atSeconds=2', '/chart', '/series', '/lanes', '/output', '/needs', '/replay', '/profiles/p'];

test('damaged frames', async () => {
  const server = await serve();
  let [jobs, refusals] = [0, 0];
  const holds = async (damaged: string[]) => {
    const job = `j${++jobs}`;
    const starter = await server.starter({ job });
    const lines = damaged.map((line, at) => line.replace('{', `{"seq":${at + 1},`));
    refusals += (await starter.sendLines(lines)).refused.length;
    await starter.send({ seq: 1000, atSeconds: 3, end: { exitCode: 0, cancelled: false } });
    expect((await server.job(job)).state).toBe('succeeded');
    for (const path of READS) expect((await server.call(`GET /jobs/${job}${path}`)).status, path).toBeLessThan(500);
  };
  const batches = fc.array(damagedJson(FRAME), { minLength: 60, maxLength: 60 });
  await fc.assert(fc.asyncProperty(batches, holds), { seed: 1, numRuns: 6, endOnFailure: true });
  expect(refusals / (60 * jobs)).toBeCloseTo(0.7, 0);
  await server.get('/overview');
});
