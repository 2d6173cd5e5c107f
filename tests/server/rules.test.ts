import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { work } from '../support/farm-frames.ts';
import { makeOptions, serve } from '../support/in-process.ts';

const BUILT_IN = 'too-few-workers';
const rule = (more = '', when = 'farm.workers < 3') =>
  `id: mine\nwhen: ${when}\nsay: Grow.\naction: { knob: workers, value: farm.workers * 3 }\n${more}\n`;
const save = (server, text, base = null, id = 'mine', token = undefined) =>
  server.call(`PUT /rules/${id}`, { text, base }, token);
const holding = async (server, job = 'j1') =>
  (await server.job(job)).findings
    .filter(({ spans, severity }) => !spans.at(-1).toSeconds && severity !== 'info')
    .map(({ id }) => id);

async function runningFarm(hello = {}) {
  const server = await serve();
  const starter = await server.starter(hello);
  await work(starter, 1, 1, 10);
  return { server, starter };
}

describe('saving', () => {
  test('takes effect at the next frame, and the other rules keep their state', async () => {
    const { server, starter } = await runningFarm();
    const [before] = (await server.job()).findings;
    expect((await save(server, rule())).body).toMatchObject({ version: 1, origin: 'custom', mode: 'act' });
    await work(starter, 1, 11, 11);
    expect((await holding(server)).sort()).toEqual(['mine', BUILT_IN]);
    expect((await server.job()).findings.find(({ id }) => id === BUILT_IN).spans).toEqual(before.spans);
  });

  test.each([
    ['a syntax error', rule('', 'farm.workers <'), /mine:2:\d+/],
    ['a failing test', rule('tests: [{ given: { farm.workers: 1 }, expect: quiet }]'), /a test fails/],
    ['another id', rule().replace('mine', 'other'), /another rule/],
    ['a file past the limit', `${rule()}#${'x'.repeat(70_000)}`, /64 KiB/],
  ])('refuses %s, and the saved rule stays', async (_, text, message) => {
    const server = await serve();
    await save(server, rule());
    expect((await save(server, text, 1)).body.error.message).toMatch(message);
    expect(await server.get('/rules/mine')).toMatchObject({ text: rule(), version: 1 });
  });

  test('by two experts at once conflicts for the second', async () => {
    const server = await serve();
    await save(server, rule());
    const other = await server.newToken('operator', 'second');
    const both = await Promise.all([save(server, rule('for: 1s'), 1), save(server, rule('for: 2s'), 1, 'mine', other)]);
    expect(both.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(both.find(({ status }) => status === 409).body.error.message).toContain('has saved version 2');
    expect((await save(server, rule())).status).toBe(409);
  });

  test('is not for viewers', async () => {
    const server = await serve();
    const viewer = await server.newToken('viewer');
    expect((await save(server, rule(), null, 'mine', viewer)).status).toBe(403);
    expect((await server.call('PUT /thresholds', { values: {}, base: 0 }, viewer)).status).toBe(403);
    expect((await server.call('POST /drafts/check', { text: rule() }, viewer)).body.id).toBe('mine');
  });

  test('keeps every version, and any can be restored', async () => {
    const server = await serve();
    await save(server, rule());
    await save(server, rule('for: 9s'), 1);
    await server.call('DELETE /rules/mine', { base: 2 });
    const { body } = await server.call('POST /rules/mine/restore', { version: 1, base: null });
    expect(body.text).toBe(rule());
    expect(body.versions).toMatchObject([4, 3, 2, 1].map((version) => ({ version, author: 'operator' })));
  });

  test('an import is all or nothing, and the shipped text is no override', async () => {
    const server = await serve();
    const shipped = { name: 'a.yaml', text: (await server.get(`/rules/${BUILT_IN}`)).text };
    const mine = { name: 'b.yaml', text: rule() };
    const refused = await server.call('POST /rules', { files: [mine, { name: 'c.yaml', text: 'id: [' }] });
    expect(refused.body.error.message).toContain('c.yaml:1');
    const { body } = await server.call('POST /rules', { files: [shipped, mine] });
    expect(body).toEqual({ saved: ['mine'], unchanged: [BUILT_IN] });
  });

  test('an override outlasts an upgrade, and Reset gives the new built-in rule', async () => {
    const options = makeOptions();
    const rulesDirectory = join(options.home, '../rules');
    cpSync(options.rulesDirectory, rulesDirectory, { recursive: true });
    let server = await serve({ ...options, rulesDirectory });
    const textOf = (say) => `id: ${BUILT_IN}\nwhen: true\nsay: ${say}\n`;
    await save(server, textOf('Mine.'), 0, BUILT_IN);
    writeFileSync(join(rulesDirectory, `${BUILT_IN}.yaml`), textOf('Upgraded.'));
    server = await server.restart();
    expect(await server.get(`/rules/${BUILT_IN}`)).toMatchObject({ origin: 'overridden', text: textOf('Mine.') });
    await server.call(`DELETE /rules/${BUILT_IN}`, { base: 1 });
    expect(await server.get(`/rules/${BUILT_IN}`)).toMatchObject({ origin: 'built-in', text: textOf('Upgraded.') });
  });
});

describe('the life cycle', () => {
  const setMode = async (server, mode) => {
    const { version: base } = await server.get(`/rules/${BUILT_IN}`);
    return (await server.call(`POST /rules/${BUILT_IN}/mode`, { mode, base })).body;
  };

  test('off does nothing, shadow only records, advise is never applied, and act is', async () => {
    const server = await serve();
    await setMode(server, 'off');
    const starter = await server.starter({ auto: true });
    const firings = async () => (await server.get(`/rules/${BUILT_IN}`)).firings;
    await work(starter, 1, 1, 10);
    expect([await holding(server), await firings()]).toEqual([[], []]);
    await setMode(server, 'shadow');
    await work(starter, 1, 11, 15);
    expect(await holding(server)).toEqual([]);
    expect(await firings()).toMatchObject([{ job: 'j1', isShadow: true, proposal: { value: 2 } }]);
    await setMode(server, 'advise');
    await work(starter, 1, 16, 20);
    const advice = expect.stringContaining('may only advise');
    expect(await server.job()).toMatchObject({ recommendation: { to: 2 }, actions: [], advice });
    expect(await setMode(server, 'act')).toMatchObject({ origin: 'built-in' });
    await work(starter, 1, 21, 25);
    await expect.poll(() => server.job()).toMatchObject({ actions: [{ who: 'auto', rule: BUILT_IN }] });
  });

  test('a scope chooses the jobs, and priority the one recommendation', async () => {
    const server = await serve();
    await save(server, rule('job: nightly-*\nlabels: { team: a }\npriority: 5'));
    const jobs = { j1: ['nightly-1', 'a'], j2: ['nightly-2', 'b'], j3: ['daily', 'a'] };
    for (const [job, [name, team]] of Object.entries(jobs)) {
      await work(await server.starter({ job, name, labels: { team } }), 1, 1, 6);
    }
    const advised = await Promise.all(
      Object.keys(jobs).map(async (job) => (await server.job(job)).recommendation.finding),
    );
    expect(advised).toEqual(['mine', BUILT_IN, BUILT_IN]);
  });

  test('a rule is held to its bounds and its cooldown, and its record shows how it did', async () => {
    const { server, starter } = await runningFarm({ max: { workers: 2 } });
    await setMode(server, 'off');
    await save(
      server,
      rule('cooldown: 1m', 'true')
        .replace('farm.workers * 3', 'farm.workers == 1 ? 1e9 : 1')
        .replace(/value: (.*) }/, 'value: "$1" }'),
    );
    await work(starter, 1, 11, 11);
    const { id: recommendation, to: value } = (await server.job()).recommendation;
    expect(value).toBe(2);
    await server.call('POST /jobs/j1/actions', { knob: 'workers', value, recommendation });
    await work(starter, 2, 12, 60);
    expect(await server.job()).toMatchObject({ recommendation: null });
    await work(starter, 2, 61, 75);
    expect(await server.job()).toMatchObject({ recommendation: { to: 1 } });
    const { record } = await server.get('/rules/mine');
    expect(record).toMatchObject({ jobs: 1, applied: 1, helped: 1, hurt: 0, predictionError: expect.closeTo(0) });
  });

  test('a metric that the job lacks is no data, and shows as health', async () => {
    const { server, starter } = await runningFarm();
    await save(server, rule('', 'metric.queueDepth > 5'));
    await work(starter, 1, 11, 12);
    expect(await holding(server)).toEqual([BUILT_IN]);
    const health = { state: 'no-data', jobs: 1, lacking: 1, note: expect.stringContaining('metric.queueDepth') };
    expect((await server.get('/rules')).rules.find(({ id }) => id === 'mine').health).toMatchObject(health);
  });

  test("the search's thresholds are in force at once, and after a restart", async () => {
    const { server, starter } = await runningFarm();
    await server.call('PUT /thresholds', { values: { 'io-blocking': 0.5 }, base: 0 });
    await work(starter, 1, 11, 11);
    expect((await server.job()).search.nodes.find((node) => node.hypothesis === 'io-blocking').threshold).toBe(0.5);
    const values = { 'io-blocking': 0.5, 'cpu-bound': 0.3 };
    expect(await (await server.restart()).get('/thresholds')).toMatchObject({ values, version: 1 });
  });
});

describe('a draft', () => {
  test('is replayed beside the saved rule, and changes nothing', async () => {
    const { server, starter } = await runningFarm();
    await work(starter, 2, 11, 20);
    await starter.end(20);
    await save(server, rule('', 'farm.workers == 1'));
    const { body } = await server.call('POST /drafts/replay', { text: rule('for: 3s') });
    const [{ draft, saved }] = body.jobs;
    expect(saved.stretches).toMatchObject([{ fromSeconds: 2, toSeconds: 11, proposal: { value: 3 } }]);
    expect(draft.stretches).toMatchObject([
      { fromSeconds: 5 },
      { fromSeconds: 15, toSeconds: 20, proposal: { value: 6 } },
    ]);
    expect((await server.get('/rules/mine')).firings).toEqual([]);
  });

  test('shows its values at any moment, which can become a test', async () => {
    const { server, starter } = await runningFarm();
    await work(starter, 2, 11, 20);
    const text = rule('', 'cpu.cores > 0 && farm.workers == 1');
    const inspect = async (atSeconds) =>
      (await server.call('POST /drafts/inspect', { text, job: 'j1', atSeconds })).body;
    expect(await inspect()).toMatchObject({ atSeconds: 20, view: { parts: [{ holds: true }, { holds: false }] } });
    expect(await inspect(6.8)).toMatchObject({
      atSeconds: 7,
      variables: { 'knob.workers': 1 },
      view: { outcome: 'fires' },
    });
    const captured = (await server.call('POST /drafts/capture', { text, job: 'j1', atSeconds: 7 })).body;
    expect((await server.call('POST /drafts/check', captured)).body.tests).toMatchObject([{ fault: null }]);
  });
});
