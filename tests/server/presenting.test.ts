import { PRESENTER_LEASE_SECONDS, type Stage } from '@scansion/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Presenting } from '../../apps/server/src/presenting.ts';
import { serve } from '../support/in-process.ts';

test('one presenter at a time is heard by viewers, who cannot present', async () => {
  const server = await serve();
  const token = await server.newToken('viewer');
  const viewer = server.viewer(token);
  viewer.watch('stage', { kind: 'stage' });
  const heard = () => viewer.updates<Stage>('stage').at(-1)?.presentation;
  const present = (body: object, as?: string) => server.call('PUT /presentation', body, as);
  await expect.poll(heard).toBeNull();

  const caption = { text: 'A job', step: { number: 1, count: 2 } };
  const first = { id: 'a', path: '/jobs/j1?from=2&to=9', caption, job: 'j1' };
  expect((await present(first, token)).status).toBe(403);
  await present(first);
  await expect.poll(heard).toEqual({ ...first, presenter: 'operator' });

  expect((await present({ id: 'b', path: '/hosts' })).body.error.message).toContain('operator is presenting');
  await present({ id: 'b', path: '/hosts', presenter: 'guest', takeOver: true });
  expect((await present(first)).status).toBe(409);
  await server.call('DELETE /presentation', { id: 'a' });
  await expect.poll(heard).toEqual({ id: 'b', presenter: 'guest', path: '/hosts', caption: null, job: null });
  await server.call('DELETE /presentation', { id: 'b' });
  await expect.poll(heard).toBeNull();

  expect((await present({ id: 'a', path: 'hosts' })).body.error.message).toContain('a page of the dashboard');
  expect((await present({ ...first, caption: { ...caption, step: { number: 3, count: 2 } } })).status).toBe(400);
  expect(await server.get('/presentation')).toEqual({ presentation: null });
});

test('a presenter who falls silent has gone', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const presenting = new Presenting();
  for (let renewal = 0; renewal < 3; renewal++) {
    presenting.present({ id: 'a', path: '/' }, { name: 'operator', role: 'operator' });
    vi.advanceTimersByTime(PRESENTER_LEASE_SECONDS * 1000 - 1);
    expect(presenting.stage.presentation).not.toBeNull();
  }
  vi.advanceTimersByTime(1);
  expect(presenting.stage.presentation).toBeNull();
});
