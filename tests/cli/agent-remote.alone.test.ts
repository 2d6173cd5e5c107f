// Agents as a real pool has them: across a network, and under a user of their own. They take jobs only on an idle host.
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { untilExists } from '../support/agent-rig.ts';
import { makeNetwork } from '../support/namespaces.ts';
import { isAlive } from '../support/processes.ts';
import { emptyPlace } from '../support/vitest.ts';

/** Each look starts a command, whose CPU time the agents take for their owner's. */
const SELDOM = { interval: 500 };
/** A benchmark that a look disturbs is begun again, after an ever longer pause. */
const WHILE_BENCHMARKING = { interval: 4000, timeout: 120_000 };

test('across a cut link, work goes elsewhere, and no job is lost, run twice or left running', {
  timeout: 300_000,
}, async (context) => {
  const place = emptyPlace(context);
  const network = makeNetwork(context, place, ['far', 'near']);
  const ask = async (...args) => {
    const { code, stdout, stderr } = await network.scansion('head', args).done;
    expect(code, stderr).toBe(0);
    return stdout.trim();
  };
  const shows = (id) => expect.poll(async () => JSON.parse(await ask('show', id, '--json')), SELDOM);
  const hosts = (pace = SELDOM) => expect.poll(async () => JSON.parse(await ask('hosts', '--json')), pace);
  const submit = (script) => ask('submit', '--rank', 'host.name == "far" ? 1 : 0', '--', 'sh', '-c', script);

  await network.scansion('head', ['serve', '--host', '0.0.0.0', '--port', '7717']).says('http://');
  const token = await ask('token', 'create', 'lab', '--role', 'agent');
  const settled = { state: 'idle', benchmarks: { results: { length: 5 } } };
  // One after the other: agents take turns at their benchmarks only within one network namespace.
  for (const [at, name] of ['far', 'near'].entries()) {
    const url = `http://${network.headAddressFor(name)}:7717`;
    const env = { SCANSION_URL: url, SCANSION_TOKEN: token, SCANSION_HOME: place.path(name) };
    network.scansion(name, ['agent', '--name', name, '--cores', '4'], env);
    await hosts(WHILE_BENCHMARKING).toMatchObject([...Array(at).fill(settled), { ...settled, serverUrl: url }]);
  }
  const ends = await submit(`echo ran >> ends; echo before; ${untilExists(place, 'go')}; echo during; touch ended`);
  const endless = await submit(`echo $$ > pid; ${untilExists(place, 'never')}`);
  for (const id of [ends, endless]) await shows(id).toMatchObject({ state: 'running', host: 'far' });

  network.setLink('far', 'down');
  const moved = await submit('echo ran >> moved');
  await shows(moved).toMatchObject({ state: 'succeeded', host: 'near' });
  await hosts().toMatchObject([{ state: 'contact-lost', jobs: { length: 2 } }, { name: 'near' }]);
  writeFileSync(place.path('go'), '');
  await shows(endless).toMatchObject({ state: 'running', connected: false });
  await ask('cancel', endless);
  await shows(endless).toMatchObject({ state: 'cancelled' });
  const pid = Number(place.read('pid'));
  expect([existsSync(place.path('ended')), isAlive(pid)]).toEqual([true, true]);

  network.setLink('far', 'up');
  await expect.poll(() => isAlive(pid)).toBe(false);
  await shows(ends).toMatchObject({ state: 'succeeded' });
  await hosts().toMatchObject([{ state: expect.stringMatching(/idle|busy/), jobs: [] }, { jobs: [] }]);
  await shows(endless).toMatchObject({ state: 'cancelled' });
  expect(await ask('logs', ends)).toBe('before\nduring');
  expect([place.read('ends'), place.read('moved')]).toEqual(['ran\n', 'ran\n']);
});

test('an agent that is not root runs jobs as its own user, and only in a folder that it may enter', async (context) => {
  const place = emptyPlace(context);
  await place.serve();
  const token = (await place.scansion(['token', 'create', 'lab', '--role', 'agent']).done).stdout.trim();
  const agent = place.asPlainUser('id -u; exec "$S" agent --name plain', { SCANSION_TOKEN: token });
  await expect.poll(() => agent.stderr).toContain('Joined');
  mkdirSync(place.path('work'), { mode: 0 });

  const submitted = await place.scansion(['submit', '--directory', 'work', '--', 'sh', '-c', 'id -u; pwd']).done;
  const id = submitted.stdout.trim();
  await expect
    .poll(async () => (await place.get(`/jobs/${id}`)).headline.text)
    .toContain("plain cannot enter the job's directory: permission denied");
  chmodSync(place.path('work'), 0o755);
  expect((await place.scansion(['wait', id]).done).code).toBe(0);
  expect(Number(agent.stdout)).toBeGreaterThan(0);
  expect((await place.get(`/jobs/${id}/output`)).text).toBe(`${agent.stdout}${place.path('work')}\n`);
});
