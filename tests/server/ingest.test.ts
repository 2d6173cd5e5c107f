import { type Chart, hostFocus, type JobPage, LIMITS, type Output, STARTERS_NAMESPACE } from '@scansion/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Transaction } from '../../apps/server/src/store/transaction.ts';
import { connected, serve } from '../support/in-process.ts';
import { TestStarter } from '../support/test-starter.ts';

const cpu = (atSeconds: number, cores: number) => ({
  atSeconds,
  samples: { [hostFocus('box')]: { 'cpu.cores': cores } },
});
const totals = (cpuSeconds: number, peakMemoryBytes: number | null) => ({ totals: { cpuSeconds, peakMemoryBytes } });

test('a job is dated by the server, merges its status, and keeps its processes when it ends', async () => {
  const server = await serve();
  const starter = await server.starter({ nowSeconds: 3600 });
  const row = { pid: 7, parentPid: 1, program: 'xz', command: 'xz', cpuCores: 1, memoryBytes: 1, threads: 1 };
  const processes = [{ ...row, doing: 'running' as const, ageSeconds: 1, charted: false }];
  await starter.send(
    { atSeconds: 1, status: { processes, ...totals(1, 10) } },
    { atSeconds: 2, status: { paused: true } },
  );
  expect(await server.job()).toMatchObject({
    state: 'running',
    connected: true,
    paused: true,
    totals: { cpuSeconds: 1 },
  });
  await starter.send({ atSeconds: 2.5, status: totals(2, 20), end: { exitCode: 3, cancelled: false } });
  const job = await server.job('squeeze');
  expect(job).toMatchObject({ state: 'failed', exitCode: 3, paused: false, processes });
  expect(job.totals).toEqual({ wallSeconds: 2.5, cpuSeconds: 2, peakMemoryBytes: 20 });
  expect(Date.now() - job.startedAt - 3600_000).toBeLessThan(60_000);
  expect(Date.now() - job.startedAt).toBeGreaterThanOrEqual(3600_000);
});

test.each([
  [0, false, 'succeeded'],
  [143, true, 'cancelled'],
  [null, false, 'lost'],
])('exit code %s, cancelled %s, is %s, whatever comes after', async (exitCode, cancelled, state) => {
  const server = await serve();
  const starter = await server.starter();
  await starter.end(1, exitCode, cancelled);
  expect((await starter.end(9, null)).lastSeq).toBe(2);
  expect(await server.job()).toMatchObject({ state, exitCode, totals: { wallSeconds: 1 } });
});

test('a frame counts once, across connections and restarts, and gaps in seq are fine', async () => {
  let server = await serve();
  const frames = [1, 2, 9].map((seq) => ({ seq, atSeconds: seq, output: `${seq} ` }));
  await (await server.starter()).send(...frames, ...frames);
  server = await server.restart();
  const again = await server.starter();
  expect(again.lastSeq).toBe(9);
  await again.send(...frames, { seq: 10, atSeconds: 10, output: '10' });
  expect((await server.get<Output>('/jobs/j1/output')).text).toBe('1 2 9 10');
});

test('a bad line is refused alone', async () => {
  const server = await serve();
  const starter = await server.starter();
  const line = (seq: number, rest: object) => JSON.stringify({ seq, atSeconds: seq, ...rest });
  const reply = await starter.sendLines([
    line(1, { output: 'a' }),
    '{"seq":2,',
    line(3, { atSeconds: -1 }),
    line(4, { output: 'x'.repeat(LIMITS.frameBytes) }),
    line(5, { output: 'b' }),
  ]);
  expect(reply.lastSeq).toBe(5);
  expect(reply.refused).toEqual([
    expect.stringMatching(/Line 2 .* not JSON/),
    expect.stringMatching(/Line 3 .*atSeconds/),
    expect.stringMatching(/Line 4 .* 1 MiB limit/),
  ]);
  expect((await server.get<Output>('/jobs/j1/output')).text).toBe('ab');
});

test('messages out of order or out of shape get a reason', async () => {
  const server = await serve();
  const starter = new TestStarter(await connected(server.dial(STARTERS_NAMESPACE)));
  starter.socket.emit('hello').emit('frames', 1, 2);
  await expect(starter.send(cpu(1, 1))).rejects.toThrow(/before "hello"/);
  await expect(starter.hello({ protocol: 2 as 1 })).rejects.toThrow(/speaks protocol 1/);
  await starter.hello({});
  expect(await starter.socket.emitWithAck('frames', { lines: 4 })).toMatchObject({ error: { code: 'bad-input' } });
});

test('a failed commit is not acknowledged and leaves no trace', async () => {
  const server = await serve();
  const starter = await server.starter();
  const { append } = Transaction.prototype;
  const spy = vi.spyOn(Transaction.prototype, 'append').mockImplementation(function (this: Transaction, table, rows) {
    return table === 'output' ? Promise.reject(new Error('No space left on device')) : append.call(this, table, rows);
  });
  onTestFinished(() => spy.mockRestore());
  const frame = { ...cpu(1, 2), output: 'once', status: totals(5, 5) };
  await expect(starter.send(frame)).rejects.toThrow(/No space left/);
  expect((await server.job()).totals.cpuSeconds).toBe(0);
  spy.mockRestore();
  await starter.send(frame);
  expect((await server.get<Output>('/jobs/j1/output')).text).toBe('once');
  expect((await server.get<Chart>('/jobs/j1/chart')).series).toMatchObject([{ buckets: [[1, 2, 2, 2]] }]);
});

test('a job with several starters ends when all have, with the first failure and the summed totals', async () => {
  const server = await serve();
  const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((starter) => server.starter({ starter, host: starter })));
  await Promise.all([a, b, c].map((starter) => starter?.send({ atSeconds: 1, status: totals(2, 100) })));
  await a?.end(20, 0);
  await c?.end(40, 7);
  expect((await server.job()).state).toBe('running');
  await b?.end(60, 9);
  expect(await server.job()).toMatchObject({
    state: 'failed',
    exitCode: 7,
    totals: { cpuSeconds: 6, peakMemoryBytes: 300 },
  });
});

test('a starter that comes after the others have ended reopens the job', async () => {
  const server = await serve();
  await (await server.starter()).end(1);
  const late = await server.starter({ starter: 's2' });
  expect((await server.get<JobPage>('/jobs?state=running')).total).toBe(1);
  await late.end(1, 2);
  expect((await (await server.restart()).job()).exitCode).toBe(2);
});

test('a silent job is out of touch, then lost after an hour, until its starter returns', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  let server = await serve();
  await (await server.starter()).send(cpu(1, 1));
  server = await server.restart();
  await Promise.all([server.job(), server.starter({ job: 'alive' })]);
  vi.advanceTimersByTime(59 * 60_000);
  expect(await server.job()).toMatchObject({ state: 'running', connected: false });
  const { jobs } = await server.get('/jobs');
  expect(jobs.filter(({ headline }) => headline.text.includes('out of touch'))).toMatchObject([{ id: 'j1' }]);
  vi.advanceTimersByTime(60_000);
  await vi.waitFor(async () => expect((await server.job()).state).toBe('lost'), { timeout: 45_000 });
  expect((await server.job('alive')).state).toBe('running');
  await server.starter();
  expect(await server.job()).toMatchObject({ state: 'running', connected: true });
});

test('series past the cap are left out, and the job says so', async () => {
  const server = await serve();
  const starter = await server.starter();
  const values = Object.fromEntries(Array.from({ length: LIMITS.seriesPerFrame }, (_, index) => [`m${index}`, 1]));
  const count = LIMITS.seriesPerJob / LIMITS.seriesPerFrame;
  for (let index = 0; index <= count; index++)
    await starter.send({ atSeconds: index, samples: { [`/${index}`]: values } });
  expect((await server.get<Chart>(`/jobs/j1/chart?focus=/${count - 1}`)).series).toHaveLength(LIMITS.seriesPerFrame);
  expect((await server.get<Chart>(`/jobs/j1/chart?focus=/${count}`)).series).toEqual([]);
  expect((await server.job()).unavailable).toEqual([expect.stringContaining('series')]);
});

test('quotes, NUL and lone surrogates are only text', async () => {
  const server = await serve();
  const name = `a'b"; --\0z`;
  const starter = await server.starter({ name, command: ['\ud800\0'], labels: { '\udc00': '%' } });
  await starter.send({ atSeconds: 1, output: 'a\0b\ud800c', samples: { '/\0\ud800': { constructor: 1 } } });
  await starter.end(2);
  const restarted = await server.restart();
  expect(await restarted.job(name)).toMatchObject({ name, command: ['\ud800\0'] });
  expect((await restarted.get<Output>('/jobs/j1/output')).text).toBe('a\0b\ufffdc');
  expect((await restarted.get<JobPage>('/jobs?search=%00Z')).total).toBe(1);
  expect((await restarted.get<Chart>('/jobs/j1/chart?focus=/%00%EF%BF%BD')).series).toHaveLength(1);
});
