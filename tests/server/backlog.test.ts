// Recordings, sent as `scansion import` sends them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { STARTERS_NAMESPACE } from '@scansion/protocol';
import { Recording, sendBacklog } from '@scansion/starter/recordings';
import { afterAll, expect, test } from 'vitest';
import { formatHeader, seal, seedOf } from '../../packages/starter/src/uplink/format.ts';
import { farmFrame } from '../support/farm-frames.ts';
import { connected, serve, type TestServer, TOKEN } from '../support/in-process.ts';
import { scratchFolder } from '../support/vitest.ts';

const folder = scratchFolder({ onTestFinished: afterAll });

const LAST_WEEK = Date.now() - 7 * 86_400_000;
const JOB = { name: 'squeeze', command: ['xargs'], labels: {}, directory: '/', user: 'ada', host: 'box' };

/** A farm that has `workersAt` each second, and ends after `seconds`. */
function farm(seconds: number, workersAt: (second: number) => number) {
  const frames = Array.from({ length: seconds }, (_, at) => ({ seq: at + 1, ...farmFrame(workersAt(at), at + 1) }));
  return [...frames, { seq: seconds + 1, atSeconds: seconds, end: { exitCode: 0, cancelled: false } }];
}

function record(job: string, starter: string, startedAt: number, frames: object[]): string {
  const header = { identity: { ...JOB, job, starter, capturesOutput: false }, url: null, startedAt };
  const path = join(folder, `${job}.${starter}.${frames.length}`);
  const lines = frames.map((frame) => seal(JSON.stringify(frame), seedOf(header)));
  writeFileSync(path, formatHeader(header) + lines.join(''));
  return path;
}

function send({ url }: TestServer, paths: string[], token = TOKEN) {
  const recordings = paths.map((path) => new Recording(path));
  return sendBacklog(recordings, { url, token }, false);
}

test("a job's starters are merged by time, so a fault that only one had is found when it held", async () => {
  const server = await serve();
  const steady = farm(300, () => 2);
  const shortAtFirst = farm(200, (second) => (second < 40 ? 1 : 2));
  const paths = [record('j1', 'b', LAST_WEEK + 30_000, shortAtFirst), record('j1', 'a', LAST_WEEK, steady)];
  expect(await send(server, paths)).toEqual({ newFrames: 502, refused: [] });
  const job = await server.job();
  expect(job).toMatchObject({ state: 'succeeded', totals: { wallSeconds: 300 } });
  expect(Math.abs(job.startedAt - LAST_WEEK)).toBeLessThan(5000);
  const spans = job.findings.find(({ id }) => id === 'too-few-workers')?.spans;
  expect(spans).toEqual([{ fromSeconds: expect.closeTo(32, -1), toSeconds: expect.closeTo(71, -1) }]);

  expect(await send(server, paths)).toEqual({ newFrames: 0, refused: [] });
  expect(await server.job()).toEqual(job);
});

test('a cut file makes a lost job, which the whole file then completes', async () => {
  const server = await serve();
  const frames = farm(60, () => 1);
  await send(server, [record('j1', 'a', LAST_WEEK, frames.slice(0, 20))]);
  expect(await server.job()).toMatchObject({ state: 'lost', totals: { wallSeconds: 20 } });
  expect(await send(server, [record('j1', 'a', LAST_WEEK, frames)])).toMatchObject({ newFrames: 41 });
  expect(await server.job()).toMatchObject({ state: 'succeeded', totals: { wallSeconds: 60 } });

  await server.starter({ job: 'live', starter: 'a' });
  await send(server, [record('live', 'a', Date.now(), frames.slice(0, 20))]);
  expect((await server.job('live')).state).toBe('running');
});

test("a start in the future is taken as now, and a runner cannot add to another's job", async () => {
  const server = await serve();
  const frames = farm(5, () => 1);
  await send(server, [record('j1', 'a', Date.now() + 86_400_000, frames.slice(0, 2))], await server.newToken('runner'));
  const before = await server.job();
  expect(before.startedAt).toBeLessThanOrEqual(Date.now());
  const token = await server.newToken('runner', 'other');
  const socket = await connected(server.dial(STARTERS_NAMESPACE, { auth: { token } }));
  for (const backlog of [
    { frames: [{ starter: 'a', line: JSON.stringify(frames[2]) }] },
    { frames: [], isAll: true },
  ]) {
    expect(await socket.emitWithAck('backlog', { job: 'j1', ...backlog })).toMatchObject({
      error: { code: 'forbidden' },
    });
  }
  expect(await server.job()).toEqual(before);
});
