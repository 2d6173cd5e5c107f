// Plants a secret in real jobs, and looks for it in all that the server will tell a link that hides commands.
import { mkdirSync, writeFileSync } from 'node:fs';
import { VIEWERS_NAMESPACE } from '@scansion/protocol';
import { topicSchema } from '@scansion/protocol/schemas';
import { io } from 'socket.io-client';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { ROUTES } from '../../apps/server/src/http/routes.ts';
import { servedPlace } from '../support/vitest.ts';

const SECRET = 'hunter2';
const place = servedPlace();
const READS = Object.values(ROUTES)
  .flat()
  .filter(({ permission, changes }) => !changes && (permission === 'read' || permission === 'identify'));
const RULE = 'id: any\nwhen: cpu.cores >= 0\nsay: "It runs."\n';
const JOBS = ['locked', 'hot', 'queued'];
const tickets = { hiding: '', open: '' };
let sweep = '';
let profile = '';

async function ask(token, path, method = 'GET', body = undefined, atRoot = false) {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`${place.url}${atRoot ? '' : '/api/v1'}${path}`, {
    method,
    headers,
    body: JSON.stringify(body),
  });
  return { status: response.status, text: await response.text() };
}

const until = (holds) => vi.waitUntil(holds, { timeout: 45_000, interval: 200 });

beforeAll(async () => {
  const cwd = place.path(`in-${SECRET}`);
  mkdirSync(cwd);
  writeFileSync(
    `${cwd}/${SECRET}.js`,
    'setInterval(function spin() { for (let n = 0; n < 3e6; n++) Math.sin(n); }, 20);',
  );
  const script = `echo "key $0"; for turn in 1 2 3; do flock "$0.lock" sleep 300 & done; wait`;
  const run = (name, ...words) => place.scansion(['run', '--quiet', '--name', name, ...words], { cwd });
  run('locked', '--log', '--tool', `false ${SECRET} {pid}`, '--', 'sh', '-c', script, SECRET);
  run('hot', '--', 'node', `${SECRET}.js`);
  const finish = async (...words) => (await place.scansion(words, { cwd }).done).stdout;
  await Promise.all([
    finish(
      'sweep',
      '--name',
      'swept',
      '--vary',
      `word=${SECRET}-a,${SECRET}-b`,
      '--repeat',
      '1',
      '--json',
      '--',
      'echo',
      '{word}',
    ).then((text) => (sweep = JSON.parse(text).id)),
    finish('submit', '--name', 'queued', '--', 'echo', SECRET),
    finish('benchmark', 'add', 'trial', '--', 'echo', SECRET),
    finish('link', 'create', 'lobby', '--hide-commands').then(
      (link) => (tickets.hiding = link.trim().split('token=')[1]),
    ),
    finish('link', 'create', 'lab').then((link) => (tickets.open = link.trim().split('token=')[1])),
  ]);
  await until(async () => {
    const { processes, profiles } = await place.get('/jobs/hot');
    const isDue = processes?.length > 0 && profiles.every(({ state }) => state === 'failed');
    if (isDue) await ask(place.token, '/jobs/hot/profiles', 'POST', { seconds: 1 });
    profile = profiles?.find(({ state }) => state === 'done')?.id;
    return profile;
  });
  await until(async () => (await place.get('/jobs/locked')).headline?.text.includes(`${SECRET}.lock`));
}, 90_000);

test('no route of the table tells it', async () => {
  const telling = new Set();
  for (const { method, path, body, sends, atRoot } of READS) {
    const statuses = [];
    const isRefused = sends || /^\/sweeps|gate$/.test(path);
    for (const job of [...JOBS, 'swept']) {
      const values = {
        job,
        other: 'hot',
        profile,
        rule: 'too-few-workers',
        id: path.startsWith('/sweeps') ? sweep : 'too-few-workers',
      };
      const filled = path.replace(/:(\w+)/g, (_, name) => values[name]).replace(/gate$/, '$&?slower=0.1');
      const sent =
        body &&
        [{ text: RULE, job }, { text: RULE }, { path: '/api/v1/me' }].find(
          (each) => body.schema.safeParse(each).success,
        );
      const [open, hiding] = [
        await ask(tickets.open, filled, method, sent, atRoot),
        await ask(tickets.hiding, filled, method, sent, atRoot),
      ];
      if (open.text.includes(SECRET)) telling.add(path);
      expect(hiding.text, `${method} ${filled}`).not.toContain(SECRET);
      expect(hiding.status, `${method} ${filled}`).toBe(isRefused ? 403 : open.status);
      statuses.push(open.status);
    }
    expect(statuses, `This test must learn how to ask ${method} ${path}`).toContain(200);
  }
  const ofJob = ['', '/series', '/output', '/profiles/:profile', '/replay'].map((part) => `/jobs/:job${part}`);
  expect([...telling]).toEqual(expect.arrayContaining(['/jobs', '/overview', '/benchmarks', ...ofJob]));
});

test('no topic tells it', async () => {
  const topics = topicSchema.options.flatMap(({ shape }) => JOBS.map((job) => ({ kind: shape.kind.value, job })));
  // A connection may watch only so many topics, so each job has its own.
  const watchAll = (token) =>
    JOBS.map((job) => {
      const socket = io(place.url + VIEWERS_NAMESPACE, { auth: { token }, transports: ['websocket'], forceNew: true });
      onTestFinished(() => void socket.close());
      const updates = [];
      socket.on('frame', (frame, acknowledge) => acknowledge(updates.push(...frame.updates)));
      for (const topic of topics.filter((each) => each.job === job)) socket.emit('watch', topic.kind, topic);
      return updates;
    });
  const [open, hiding] = [watchAll(tickets.open), watchAll(tickets.hiding)];
  const kindsIn = (updates) => [...new Set(updates.map(({ key }) => key))].sort();
  for (const updates of [...open, ...hiding]) {
    await expect.poll(() => kindsIn(updates.filter(({ reply }) => reply.ok))).toHaveLength(topicSchema.options.length);
  }
  const telling = (all) => kindsIn(all.flat().filter((update) => JSON.stringify(update).includes(SECRET)));
  expect(telling(open)).toEqual(expect.arrayContaining(['job', 'jobs', 'output', 'overview']));
  expect(telling(hiding)).toEqual([]);

  const socket = io(place.url + VIEWERS_NAMESPACE, { auth: { token: tickets.hiding }, forceNew: true });
  onTestFinished(() => void socket.close());
  socket.emit('watch', 'probe', { kind: 'jobs', search: SECRET, namesOnly: false });
  const found = await new Promise((resolve) =>
    socket.on('frame', ({ updates: [update] }, acknowledge) => (update ? resolve(update.reply.data) : acknowledge())),
  );
  expect(found).toEqual({ jobs: [], total: 0 });
});

test('a guess cannot be checked by searching for it, or by asking for its chart', async () => {
  const read = async (token, path) => JSON.parse((await ask(token, path)).text);
  expect((await read(tickets.open, `/jobs?search=${SECRET}`)).total).toBe(4);
  expect(await read(tickets.hiding, `/jobs?search=${SECRET}&namesOnly=false`)).toEqual({ jobs: [], total: 0 });
  expect((await read(tickets.hiding, '/jobs?search=LOCK')).jobs).toMatchObject([
    { name: 'locked', command: [], headline: { text: expect.stringMatching(/waits on a lock \d+% of the time\.$/) } },
  ]);
  const { focus } = (await place.get('/jobs/locked/series')).foci.find(({ focus }) => focus.includes(SECRET));
  const chart = `/jobs/locked/chart?${new URLSearchParams({ focus })}`;
  expect((await read(tickets.open, chart)).series).not.toEqual([]);
  expect((await read(tickets.hiding, chart)).series).toEqual([]);
});

test('links are listed and revoked from a terminal', async () => {
  expect((await place.scansion(['link', 'list']).done).stdout).toMatch(/^lobby +hidden .*\/wall\?link&token=/m);
  await place.scansion(['link', 'revoke', 'lobby']).done;
  expect((await ask(tickets.hiding, '/overview')).status).toBe(401);
});
