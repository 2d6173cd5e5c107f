import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hostFocus, VIEWERS_NAMESPACE } from '@scansion/protocol';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { ROUTES } from '../../apps/server/src/http/routes.ts';
import { work } from '../support/farm-frames.ts';
import { connected, makeOptions, serve, type TestServer, TOKEN } from '../support/in-process.ts';
import { need } from '../support/programs.ts';
import { TestAgent } from '../support/test-agent.ts';

const HOSTILE = 'a"b\\c\n<img>';

/** A tuned job that runs, a pool job that has ended, and a host. */
async function busyServer() {
  const server = await serve();
  const starter = await server.starter({ name: HOSTILE });
  await work(starter, 1, 1, 15);
  const agent = await TestAgent.join(server, 'node');
  await server.call('POST /jobs', { job: { name: 'pooled', command: ['solve'] } });
  await (await agent.start()).end(5);
  return { server, starter };
}

async function scrape(server: TestServer, token = TOKEN): Promise<string> {
  const response = await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  expect(response.headers.get('content-type')).toMatch(/^text\/plain.*version=0\.0\.4/);
  return response.text();
}

test('the OpenAPI document is valid, has every route, and fits real answers', async () => {
  const { server } = await busyServer();
  const document = await (await fetch(`${server.url}/api/v1/openapi.json`)).json();
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  const { paths, components } = validator.resolveRefs();
  const operations = Object.values(paths).flatMap(Object.values);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(Object.values(ROUTES).flat().length);

  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  const schemaOf = ({ content }) => content['application/json'].schema;
  for (const { requestBody } of operations)
    if (requestBody?.content['application/json']) ajv.compile(schemaOf(requestBody));
  const change = { knob: 'workers', value: 2 };
  const actions = paths['/api/v1/jobs/{job}/actions'].post;
  expect([change, { knob: 'workers' }].map((body) => ajv.validate(schemaOf(actions.requestBody), body))).toEqual([
    true,
    false,
  ]);
  const expectFit = (response, answer) => {
    expect(ajv.validate(schemaOf(response), answer), ajv.errorsText()).toBe(true);
    expect(ajv.validate(schemaOf(response), {})).toBe(false);
  };
  expectFit(actions.responses[200], (await server.call('POST /jobs/j1/actions', change)).body);
  expectFit(components.responses.Refusal, (await server.call('GET /jobs/nobody')).body);
  for (const path of ['/jobs', '/jobs/{job}', '/jobs/{job}/chart', '/jobs/{job}/needs', '/hosts', '/me']) {
    for (const job of ['j1', 'pooled']) {
      expectFit(paths[`/api/v1${path}`].get.responses[200], await server.get(path.replace('{job}', job)));
    }
  }
  expect(paths['/api/v1/jobs'].get.parameters.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['search', 'state', 'page']),
  );
});

test("promtool accepts the metrics and the manual's scrape config", async (context) => {
  need(context, 'promtool', 'prometheus');
  const promtool = (words: string[], input?: string) => spawnSync('promtool', words, { input, encoding: 'utf8' });
  for (const server of [await serve(), (await busyServer()).server]) {
    const input = await scrape(server, await server.newToken('viewer'));
    expect(promtool(['check', 'metrics'], input)).toMatchObject({ status: 0, stderr: '' });
  }
  const manual = readFileSync(new URL('../../docs/server.md', import.meta.url), 'utf8');
  const file = join(makeOptions().webDirectory, 'prometheus.yml');
  writeFileSync(file, /```yaml\n(.*?)```/s.exec(manual)[1]);
  expect(promtool(['check', 'config', '--syntax-only', file]).status).toBe(0);
});

test('metrics follow jobs and hosts, and end with them', async () => {
  const { server, starter } = await busyServer();
  await server.call('POST /jobs/j1/actions', { knob: 'workers', value: 2 });
  const name = `job_name=${JSON.stringify(HOSTILE)}`;
  expect((await scrape(server)).split('\n')).toEqual(
    expect.arrayContaining([
      'scansion_jobs{state="running"} 1',
      'scansion_jobs{state="succeeded"} 1',
      'scansion_actions{verdict="pending"} 1',
      `scansion_job_tasks_per_second{${name}} 2`,
      `scansion_job_findings{${name},finding="too-few-workers",severity="warning"} 1`,
      'scansion_host_cores{host="node"} 4',
      expect.stringMatching(/^scansion_store_bytes [1-9]/),
    ]),
  );
  // It was never measured, so it is not zero.
  expect(await scrape(server)).not.toMatch(/^scansion_job_memory_bytes/m);
  starter.socket.close();
  await expect.poll(() => scrape(server)).toContain('scansion_jobs_out_of_touch 1');
  expect(await scrape(server)).not.toMatch(/^scansion_job_cpu_cores/m);
  await (await server.starter({ name: HOSTILE })).end(16);
  expect(await scrape(server)).not.toContain('job_name');
});

test('past a hundred names, jobs are added up under one', async () => {
  const server = await serve();
  const samples = { [hostFocus('box')]: { 'sample.seconds': 1, 'cpu.cores': 0.5 } };
  const start = async (_, index) =>
    (await server.starter({ job: `j${index}`, name: `n${index}` })).send({ atSeconds: 1, samples });
  await Promise.all(Array.from({ length: 104 }, start));
  const lines = (await scrape(server)).match(/^scansion_job_cpu_cores.*/gm);
  expect(lines).toHaveLength(101);
  expect(lines).toContain('scansion_job_cpu_cores{job_name="(other)"} 2');
});

test('a base path holds for pages, links and sockets, whether or not a proxy takes it off', async () => {
  const options = makeOptions({ basePath: '/a/b' });
  writeFileSync(join(options.webDirectory, 'index.html'), '<script src="./app.js"></script>');
  const server = await serve(options);
  const get = (path: string) => fetch(server.url + path, { redirect: 'manual' });
  for (const prefix of ['/a/b', '']) {
    expect(await (await get(`${prefix}/jobs/j1`)).text()).toContain('src="/a/b/app.js"');
    expect(await (await get(`${prefix}/app.js`)).text()).toBe('start()');
    const { headers } = await get(`${prefix}/jobs/j1?token=${TOKEN}`);
    expect(headers.get('location')).toMatch(/^\/a\/b\/jobs\/j1#/);
    expect((await (await get(`${prefix}/api/v1/openapi.json`)).json()).servers).toEqual([{ url: '/a/b' }]);
    for (const transport of ['polling', 'websocket']) {
      await connected(server.dial(VIEWERS_NAMESPACE, { path: `${prefix}/socket.io`, transports: [transport] }));
    }
  }
  expect((await get(`/a/b?token=${TOKEN}`)).headers.get('location')).toMatch(/^\/a\/b\/#/);
  expect(await (await get('/a/bhealthz')).text()).toContain('<script');
});
