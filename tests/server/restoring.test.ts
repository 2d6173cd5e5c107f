// A server that starts with running jobs in its store answers before it has restored them.

import { Refusal } from '@scansion/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Draft } from '../../apps/server/src/jobs/draft.ts';
import { Restoration } from '../../apps/server/src/jobs/restoration.ts';
import { serve } from '../support/in-process.ts';

const JOBS = ['a', 'b', 'c', 'd'];
const frame = (seq) => ({ seq, atSeconds: seq, output: `${seq} ` });

/** Restarts a server with those jobs. Each one's restoring waits for `open`, and fails if that is given an error. */
async function restartSlowly() {
  const first = await serve();
  for (const job of JOBS) await (await first.starter({ job, name: job })).send(frame(1), frame(2));
  const [load, order] = [Draft.load.bind(Draft), []];
  let open = (_error = undefined) => {};
  const opened = new Promise((resolve) => (open = resolve));
  const slow = vi.spyOn(Draft, 'load').mockImplementation(async (reader, head, policies) => {
    const error = await opened;
    if (error) throw error;
    order.push(head.id);
    return load(reader, head, policies);
  });
  const server = await first.restart();
  onTestFinished(() => open());
  return { server, open, order, slow };
}

test('the list is served and frames are taken at once, and the job that someone asks for is restored first', async () => {
  const { server, open, order } = await restartSlowly();
  expect([(await server.get('/jobs')).total, (await server.get('/overview')).counts.running]).toEqual([4, 4]);
  const starter = await server.starter({ job: 'b', name: 'b' });
  expect(starter.lastSeq).toBe(2);
  expect((await starter.send(frame(2), frame(3))).lastSeq).toBe(3);
  await (await server.starter({ job: 'new', name: 'new' })).end(1, 0);

  const wanted = vi.spyOn(Restoration.prototype, 'want');
  const asked = server.job('d');
  await expect.poll(() => wanted.mock.calls).toContainEqual(['d']);
  expect((await server.get('/jobs?search=d&state=running')).jobs[0].headline.text).toContain('catching up');
  open();
  expect(await asked).toMatchObject({ state: 'running', totals: { wallSeconds: 2 } });
  expect(order.slice(0, 2)).toEqual(['a', 'd']);
  await starter.send(frame(4));
  expect((await server.get('/jobs/b/output')).text).toBe('1 2 3 4 ');
});

test('frames that were held outlast another stop, and count once', async () => {
  const { server, open, slow } = await restartSlowly();
  await (await server.starter({ job: 'c', name: 'c' })).send(frame(3), frame(4));
  open(new Refusal('unavailable', 'The store cannot be read.'));
  await server.running.close();
  slow.mockRestore();
  const again = await serve(server.options);
  const starter = await again.starter({ job: 'c', name: 'c' });
  expect(starter.lastSeq).toBe(4);
  await starter.send(frame(4), frame(5));
  await starter.end(6, 0);
  expect((await (await again.restart()).get('/jobs/c/output')).text).toBe('1 2 3 4 5 ');
});

test("another token's frames are refused, and not held", async () => {
  const { server, open } = await restartSlowly();
  const intruding = server.starter({ job: 'b', name: 'b' }, await server.newToken('runner'));
  open();
  await expect(intruding).rejects.toThrow('another token');
});
