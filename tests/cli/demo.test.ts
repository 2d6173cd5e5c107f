// The real demo's start and its clean-up. Its story is tested beside its source.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { emptyPlace } from '../support/vitest.ts';

const crewOf = (place) => JSON.parse(place.read('home/demo/processes.json')).processes.map(({ pid }) => pid);
const namesOf = async (place, list) => (await place.get(`/${list}`))[list].map(({ name }) => name);

async function startDemo(place) {
  const demo = place.scansion(['demo']);
  await demo.says('1/10');
  await expect.poll(() => namesOf(place, 'hosts')).toContain('demo-host-a');
  return { demo, crew: crewOf(place) };
}

/** The story comes to its first job too late for a test, so this is one like it. */
async function addDemoJob(place) {
  const job = place.job(['sleep', '60'], { flags: ['--label', 'scansion-demo=yes'] });
  await expect.poll(job.show).toMatchObject({ state: 'running' });
  return job;
}

test('the demo presents from a server of its own, and Ctrl-C leaves nothing of it', async (context) => {
  const place = emptyPlace(context);
  const { demo, crew } = await startDemo(place);
  expect(demo.stdout).toMatch(/http:\S+\/\?follow=1\n/);
  expect((await place.get('/presentation')).presentation).toMatchObject({ caption: { step: { number: 1 } } });
  const [job, second] = await Promise.all([addDemoJob(place), place.scansion(['demo']).done]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('is running') });

  demo.child.kill('SIGINT');
  expect(await demo.done).toMatchObject({ code: 0, stderr: '' });
  await job.done;
  expect(crew.filter(isAlive)).toEqual([]);
  expect([existsSync(place.path('home/demo')), readdirSync(place.path('home/agents'))]).toEqual([false, []]);
  await place.serve();
  expect([await namesOf(place, 'hosts'), await namesOf(place, 'jobs')]).toEqual([[], []]);
  expect(readFileSync(place.path('home/token'), 'utf8')).toMatch(/^\S{32}\n$/);
});

test("beside a user's jobs it takes none of them, and is cleared up even when it is killed", async (context) => {
  const place = emptyPlace(context);
  await place.serve();
  const submitted = place.scansion(['submit', '--name', 'mine', '--', 'true']).done;
  const { demo, crew } = await startDemo(place);
  await Promise.all([submitted, addDemoJob(place)]);
  expect((await place.get('/jobs/mine')).match.hosts[0].reasons[0]).toContain('It is reserved');

  demo.child.kill('SIGKILL');
  await expect.poll(() => existsSync(place.path('home/demo'))).toBe(false);
  expect(crew.filter(isAlive)).toEqual([]);
  expect([await namesOf(place, 'hosts'), await namesOf(place, 'jobs')]).toEqual([[], ['mine']]);
});
