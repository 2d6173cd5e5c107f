import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Job } from '@scansion/protocol';
import { describe, expect, test } from 'vitest';
import { farmFrame, work } from '../support/farm-frames.ts';
import { makeOptions, serve, type TestServer } from '../support/in-process.ts';
import { TestAgent } from '../support/test-agent.ts';

const processRow = (pid: number, ageSeconds: number) => ({
  ...{ pid, parentPid: 1, program: 'xz', command: `xz ${pid}`, doing: 'running', cpuCores: 1, memoryBytes: 4096 },
  ...{ threads: 1, ageSeconds, charted: false },
});

/** A second of the farm with all that a starter sends, and no two seconds alike. */
function richFrame(workers: number, second: number, processCount = 2) {
  const { status, samples } = farmFrame(workers, second);
  const wobble = 1 + 0.05 * Math.sin(second);
  samples['/Pattern/farm']['farm.tasksPerSecond'] *= wobble;
  samples[`/Code/step-${Math.floor(second / 50)}`] = { share: wobble };
  return {
    atSeconds: second,
    samples,
    spans: [[0, second - 1, second, 2, 0.9]],
    output: `line ${second}\n`,
    ...(second % 7 === 0 && { events: [{ kind: 'note', text: `at ${second}` }] }),
    status: {
      ...status,
      totals: { cpuSeconds: second * wobble, peakMemoryBytes: 1000 * second },
      processes: Array.from({ length: processCount }, (_, index) => processRow(100 + index, second)),
      programs: [{ program: 'xz', cpuSeconds: second, peakMemoryBytes: null }],
    },
  };
}

async function jobAt(server: TestServer, atSeconds: number, job = 'j1') {
  const { playback: _, ...then } = await server.get<Job>(`/jobs/${job}?atSeconds=${atSeconds}`);
  return then;
}

/** All that a job's page reads, but for its charts. */
async function screenOf(server: TestServer, atSeconds?: number) {
  const query = atSeconds === undefined ? '' : `?atSeconds=${atSeconds}`;
  const [{ playback: _, ...job }, ...parts] = await Promise.all(
    ['', '/lanes', '/output', '/series'].map((part) => server.get<Job>(`/jobs/j1${part}${query}`)),
  );
  return { job, parts };
}

describe('a job played back', () => {
  test('is what the live job was at each moment, whatever was edited during it or since', async () => {
    let server = await serve();
    let starter = await server.starter();
    let workers = 1;
    const rule = 'id: mine\nwhen: farm.workers < 3\nsay: Grow.\naction: { knob: workers, value: 3 }\n';
    const changes = {
      20: async () => {
        const { recommendation } = await server.job();
        await server.call('POST /jobs/j1/actions', { knob: 'workers', value: 2, recommendation: recommendation?.id });
        workers = 2;
      },
      45: () => server.call('PUT /rules/mine', { text: rule, base: null }),
      55: () => server.call('PUT /rules/mine', { text: rule.replace('Grow.', 'Grow more.'), base: 1 }),
      60: () => server.call('PUT /thresholds', { values: { 'cpu-bound': 0.99 }, base: 0 }),
      65: () => server.call('DELETE /rules/mine', { base: 2 }),
      // Past the next checkpoint, and the samples that a restored analysis reads.
      190: async () => {
        server = await server.restart();
        starter = await server.starter({ nowSeconds: 190 });
      },
      195: async () => {
        await server.call('POST /jobs/j1/actions/1/undo');
        workers = 1;
      },
      197: () => server.call('POST /jobs/j1/auto', { on: true }),
      198: () => server.call('POST /jobs/j1/auto', { on: false }),
    };
    const live = new Map<number, Awaited<ReturnType<typeof screenOf>>>();
    for (let second = 0, last = 0; second <= 210; second++) {
      if (!(second in changes) && !(second - 1 in changes) && second % 30 !== 0) continue;
      // One process, since the sample log has no room for a longer list in each of so many seconds.
      const frames = Array.from({ length: second - last }, (_, index) => richFrame(workers, last + index + 1, 1));
      await starter.send(...frames);
      last = second;
      await changes[second]?.();
      const screen = await screenOf(server);
      // An action is dated by the starter's clock, which has run on since the frame.
      live.set(Math.max(second, screen.job.actions.at(-1)?.atSeconds ?? 0), screen);
    }
    await starter.end(211);
    await server.call('POST /rules/too-few-workers/mode', { mode: 'off', base: 0 });

    const jobs = [...live.values()].map(({ job }) => job);
    const said = new Set(jobs.flatMap(({ findings }) => findings.map(({ summary }) => summary)));
    expect([...said]).toEqual(expect.arrayContaining(['Grow.', 'Grow more.']));
    expect(jobs.map(({ actions }) => actions[0]?.verdict)).toEqual(expect.arrayContaining(['pending', 'helped']));
    expect(jobs.map(({ auto }) => auto)).toContain(true);
    const moments = [...live.keys()];
    for (const atSeconds of [...moments, ...moments.filter((_, index) => index % 5 === 0).reverse()]) {
      expect(await screenOf(server, atSeconds), `at ${atSeconds} s`).toEqual(live.get(atSeconds));
    }
    expect(await server.get('/jobs/j1?atSeconds=211')).toEqual(await server.job());
  });

  test('shows a second starter only from when it joined', async () => {
    const server = await serve();
    const first = await server.starter({ nowSeconds: 10 });
    await work(first, 1, 1, 8);
    const alone = await server.job();
    const second = await server.starter({ starter: 's2', host: 'other' });
    await second.send(richFrame(2, 1));
    await work(first, 1, 9, 30);
    const both = await server.job();
    await work(first, 1, 31, 31);
    expect(await jobAt(server, 8)).toEqual(alone);
    expect(await jobAt(server, 30)).toEqual(both);
    expect(both.processes).toHaveLength(2);
  });

  test('has the attempt and the match of its time', async () => {
    const server = await serve();
    const agent = await TestAgent.join(server, 'a');
    const { id } = (await server.call<Job>('POST /jobs', { job: { command: ['solve'], memory: '1G' } })).body;
    const starter = await agent.start();
    await starter.send({ atSeconds: 1 });
    const firstAttempt = await server.job(id);
    await starter.send({ atSeconds: 2, end: { exitCode: 137, cancelled: false, outOfMemory: true } });
    await (await agent.start(1)).end(5);
    expect((await server.job(id)).submission?.attempts).toHaveLength(2);
    expect(await jobAt(server, 1, id)).toEqual(firstAttempt);
  });

  test('says how old its process list is, where that was too long to keep each second', async () => {
    const server = await serve();
    const starter = await server.starter();
    await starter.send(...Array.from({ length: 30 }, (_, index) => richFrame(1, index + 1, 200)));
    expect((await server.get<Job>('/jobs/j1?atSeconds=1')).playback?.listsAtSeconds).toBeNull();
    const { playback, processes, totals } = await server.get<Job>('/jobs/j1?atSeconds=20');
    expect(playback?.listsAtSeconds).toBeLessThan(20);
    expect(processes[0]?.ageSeconds).toBe(playback?.listsAtSeconds);
    expect(totals.peakMemoryBytes).toBe(20_000);
  });

  test('says so if the built-in rules are no longer those of its time', async () => {
    const options = makeOptions();
    const server = await serve(options);
    await work(await server.starter(), 1, 1, 10);
    expect((await server.get<Job>('/jobs/j1?atSeconds=5')).playback?.isExact).toBe(true);
    await server.running.close();

    const rulesDirectory = join(options.home, 'rules');
    cpSync(options.rulesDirectory, rulesDirectory, { recursive: true });
    const file = join(rulesDirectory, 'too-few-workers.yaml');
    writeFileSync(file, `${readFileSync(file, 'utf8')}\n# Edited\n`);
    const upgraded = await serve({ ...options, rulesDirectory });
    expect((await upgraded.get<Job>('/jobs/j1?atSeconds=5')).playback?.isExact).toBe(false);
  });

  test('can be watched ahead of a running job, and stops there', async () => {
    const server = await serve();
    const starter = await server.starter();
    await work(starter, 1, 1, 3);
    const viewer = server.viewer();
    viewer.watch('then', { kind: 'job', job: 'j1', atSeconds: 5 });
    const shownSeconds = () => viewer.updates<Job>('then').at(-1)?.totals.wallSeconds;
    await expect.poll(shownSeconds).toBe(3);
    await work(starter, 1, 4, 9);
    await expect.poll(shownSeconds).toBe(5);
  });

  test('is refused a moment that is no time', async () => {
    const server = await serve();
    for (const moment of ['-1', 'soon', '1e99']) {
      const { status, body } = await server.call(`GET /jobs/j1?atSeconds=${moment}`);
      expect(`${status} ${body.error.message}`).toMatch(/^400 .*atSeconds/);
    }
  });
});
