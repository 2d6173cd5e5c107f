import { expect, test } from 'vitest';
import { serve } from '../support/in-process.ts';

async function ran(server, job: string, exitCode: number, identity) {
  await (await server.starter({ job, nowSeconds: 0, ...identity })).end(1, exitCode);
}

const failuresOf = (server) => expect.poll(async () => (await server.get('/overview')).concerns.map(({ job }) => job));

test.for([
  ['a shell', { name: 'bash', command: ['bash', '-c', 'exit 1'] }, { command: ['bash', '-c', 'true'] }],
  ['a build', { name: 'make', command: ['make'], directory: '/a' }, { directory: '/b' }],
  ['a script', { name: 'main.py', command: ['python3', 'a/main.py'] }, { command: ['python3', 'b/main.py'] }],
])("%s's failure stands until the same program runs again, which is also compared with it", async ([, own, other]) => {
  const server = await serve();
  await ran(server, 'failed', 1, own);
  await ran(server, 'unrelated', 0, { ...own, ...other });
  await failuresOf(server).toEqual(['failed']);
  expect(await server.get('/jobs/unrelated/previous')).toEqual({ id: null });
  await ran(server, 'again', 0, own);
  await failuresOf(server).toEqual([]);
  expect(await server.get('/jobs/again/previous')).toEqual({ id: 'failed' });
});

test('runs of a chosen name are one job, whatever they run', async () => {
  const server = await serve();
  await ran(server, 'failed', 1, { name: 'nightly', command: ['./old'] });
  await failuresOf(server).toEqual(['failed']);
  await ran(server, 'mended', 0, { name: 'nightly', command: ['./new'] });
  await failuresOf(server).toEqual([]);
  expect(await server.get('/jobs/mended/previous')).toEqual({ id: 'failed' });
});
