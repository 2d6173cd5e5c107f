// Whatever a tool sends, it gets an answer, and the starter makes no frame that the server would refuse.
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { frameSchema, parse } from '@scansion/protocol/schemas';
import { listenForTools } from '@scansion/tdp';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedJson } from '../../protocol/src/damage.fixture.ts';
import { JobHost } from './job-host.ts';

const WORK = {
  run: 'a',
  atSeconds: 1,
  workers: 2,
  busySeconds: 1,
  started: 3,
  finished: 2,
  taskSeconds: 1,
  taskSquares: 1,
};
/** None that controls a process, since a damaged pid could be anyone's. */
const REQUESTS = [
  { op: 'init', tool: 'probe', context: 'job' },
  { op: 'put', name: 'port', value: { deep: [1, 'two'] } },
  { op: 'put', name: 'pattern', value: { kind: 'pipeline', program: 'p', stages: ['a', 'b'] } },
  { op: 'put', name: 'knob.size', value: { value: 2, requested: 2, min: 1, max: 8 } },
  { op: 'put', name: 'work.farm', value: { ...WORK, spans: [[0, 0, 1, 1, 1]] } },
  { op: 'get', name: 'paused', timeoutSeconds: 0 },
  { op: 'subscribe', name: 'knob.*' },
  { op: 'sample', values: [{ metric: 'loss', focus: '/Code/step', value: 0.25 }] },
  { op: 'event', kind: 'phase', text: 'solve' },
];

test('damaged TDP lines', async ({ onTestFinished }) => {
  const frames: string[] = [];
  const sink = {
    nowSeconds: () => 1,
    isConnected: () => true,
    hasRoom: () => true,
    write: (line) => frames.push(line) > 0,
  };
  const host = new JobHost({ withdraw() {} }, sink, '/Machine/box');
  const listener = await listenForTools(host);
  const socket = connect(listener.path);
  onTestFinished(() => {
    socket.destroy();
    listener.close();
  });
  const answers = createInterface({ input: socket });
  const refusals = new Set<string>();
  answers.on('line', (line) => {
    const { id, ok, error } = JSON.parse(line);
    if (error) refusals.add(error.code);
    if (id === 'after') answers.emit('after', ok);
  });
  socket.write(`${JSON.stringify(REQUESTS[0])}\n`);

  const holds = async (line: string) => {
    socket.write(`${line}\n{"id":"after","op":"get","name":"paused"}\n`);
    expect(await once(answers, 'after')).toEqual([true]);
    host.frames.cut(1);
    for (const frame of frames.splice(0)) parse(frameSchema, JSON.parse(frame), 'The frame');
  };
  await fc.assert(fc.asyncProperty(fc.oneof(...REQUESTS.map(damagedJson)), holds), { seed: 1, numRuns: 1000 });
  // An error that nobody expected would be `unavailable`.
  expect([...refusals]).toContain('bad-input');
  expect([...refusals]).not.toContain('unavailable');
  expect([Object.keys(Object.prototype), Object.keys(Object)]).toEqual([[], []]);
});
