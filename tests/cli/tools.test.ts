// TDP, spoken to a real starter over its socket.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { LIMITS } from '@scansion/protocol';
import { connectToSocket } from '@scansion/tdp';
import { expect, test } from 'vitest';
import { stateOf } from '../support/processes.ts';
import { AFFINITY, servedPlace } from '../support/vitest.ts';

const place = servedPlace();

async function startJob(context) {
  const job = place.job(['sh', '-c', 'echo "$SCANSION_TDP"; read line']);
  await job.says('\n');
  const path = job.stdout.trim();
  const tool = await connectToSocket(path);
  await tool.request({ op: 'init', tool: 'test' });
  context.onTestFinished(async () => {
    job.child.stdin.on('error', () => {}).end('\n');
    expect((await job.done).code).toBe(0);
    expect(existsSync(path)).toBe(false);
  });
  return { job, tool, path };
}

test('a process is created paused, continued, paused and continued again', async (context) => {
  const { tool } = await startJob(context);
  const { pid } = await tool.request({
    op: 'create',
    argv: ['sh', '-c', ': >began; exec sleep 100 >&- 2>&-'],
    paused: true,
  });
  await expect.poll(() => stateOf(pid)).toBe('S');
  expect(existsSync(place.path('began'))).toBe(false);
  await tool.request({ op: 'continue', pid });
  await expect.poll(() => existsSync(place.path('began'))).toBe(true);
  await tool.request({ op: 'pause', pid });
  await expect.poll(() => stateOf(pid)).toBe('T');
  await tool.request({ op: 'continue', pid });
  await expect.poll(() => stateOf(pid)).toBe('S');
  process.kill(pid);
  await expect(tool.request({ op: 'create', argv: ['no-such-program'] })).rejects.toThrow('command not found');
});

test('a process outside the job is controlled only after attach, and is never left stopped', async (context) => {
  const outsider = place.start('sleep', ['100']);
  context.onTestFinished(() => expect.poll(() => stateOf(outsider.pid)).toBe('S'));
  const { tool } = await startJob(context);
  await expect(tool.request({ op: 'pause', pid: outsider.pid })).rejects.toThrow('Attach to it first');
  await tool.request({ op: 'attach', pid: outsider.pid });
  await tool.request({ op: 'pause', pid: outsider.pid });
  await expect.poll(() => stateOf(outsider.pid)).toBe('T');
});

test('what a tool paused, or created paused, continues when its connection drops', async (context) => {
  const { job, tool } = await startJob(context);
  const { value: pid } = await tool.request({ op: 'get', name: 'pid' });
  await tool.request({ op: 'create', argv: ['touch', 'freed'], paused: true });
  await tool.request({ op: 'pause' });
  await expect.poll(job.show).toMatchObject({ paused: true });
  tool.request({ op: 'get', name: 'exitCode' }).catch(() => {});
  tool.close();
  await expect.poll(() => [stateOf(pid), existsSync(place.path('freed'))]).toEqual(['S', true]);
  await expect.poll(job.show).toMatchObject({ paused: false });
});

test("a tool's samples, events and knob reach the server, and it hears of a change", async (context) => {
  const { job, tool } = await startJob(context);
  const heard = [];
  tool.onAttribute = (name, value) => heard.push([name, value]);
  await tool.request({ op: 'subscribe', name: 'request.*' });
  await tool.request({ op: 'put', name: 'knob.chunk', value: { value: 8, requested: 8, min: 1, max: 64 } });
  await tool.request({ op: 'sample', values: [{ metric: 'queue.depth', value: 7 }] });
  await tool.request({ op: 'event', kind: 'phase', text: 'Solving' });
  await expect.poll(job.show).toMatchObject({ knobs: [{ name: 'chunk' }, AFFINITY], events: [{ text: 'Solving' }] });
  expect(await place.series(job.name, 'queue.depth')).toEqual([7]);
  await place.scansion(['tune', job.name, 'chunk=16']).done;
  await expect.poll(() => heard).toEqual([['request.chunk', 16]]);
});

test("a tool that fills the job's context is refused, and the job's end is still recorded", async (context) => {
  const { job, tool } = await startJob(context);
  const puts = Array.from({ length: 2000 }, (_, index) => tool.request({ op: 'put', name: `a${index}`, value: 1 }));
  await expect(Promise.all(puts)).rejects.toThrow('at most 1024 attributes');
  job.child.stdin.write('\n');
  await expect.poll(job.show).toMatchObject({ state: 'succeeded' });
});

test('each bad line gets a message, and the conversation and the job go on', async (context) => {
  const { path } = await startJob(context);
  const socket = connect(path).setEncoding('utf8');
  let text = '';
  socket.on('data', (chunk) => (text += chunk));
  const lines = [
    ['{"id":1,"op":"get","name":"job"}', /init.* before/],
    ['\uFEFF{"id":2,"op":"init","tool":"raw"}\r\n\r', /"protocol":1/],
    ['not json', /not JSON/],
    ['x'.repeat(LIMITS.tdpLineBytes * 3), /at most 65536 bytes/],
    [`{"op":"put","name":"a","value":${'['.repeat(9000)}${']'.repeat(9000)}}`, /nests at most/],
    ['{"id":3,"op":"dance"}', /"op\\"/],
    ['{"id":4,"op":"put","name":"pid","value":1}', /starter's attribute/],
    ['{"id":5,"op":"put","name":"knob.x","value":7}', /knob is not valid/],
    ['null', /not valid/],
    ['{"id":6,"op":"get","name":"paused"}', /"value":false/],
  ];
  for (const [line, answer] of lines) {
    text = '';
    socket.write(`${line}\n`);
    await expect.poll(() => text).toMatch(answer);
  }
  await once(socket.end(), 'close');
});
