// The built server and starter, against another local user and against too much input.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LIMITS, STARTERS_NAMESPACE } from '@scansion/protocol';
import { io } from 'socket.io-client';
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { emptyPlace } from '../support/vitest.ts';

const NOBODY = { uid: 65534, gid: 65534 };
const TRY_ALL = `
import socket, sys
def tried(act):
    try:
        act()
        return "reached"
    except PermissionError:
        return "denied"
print(tried(lambda: socket.socket(socket.AF_UNIX).connect(sys.argv[1])), *(tried(lambda: open(path)) for path in sys.argv[2:]))`;

test.concurrent('another user reaches no socket, spool, token or store, even in a home that is open to all', async (context) => {
  if (process.getuid() !== 0) context.skip('needs root, to act as a second user');
  need(context, '/usr/bin/python3', 'python3');
  const place = emptyPlace(context);
  mkdirSync(place.home);
  for (const folder of [place.directory, place.home]) chmodSync(folder, 0o755);
  writeFileSync(place.path('home/open'), '', { mode: 0o644 });
  await place.bash('umask 0; exec $S serve --port 0').says('http://');
  const script = `umask 0; exec $S run --quiet --name own -- sh -c 'echo "$SCANSION_TDP"; read line'`;
  const job = place.bash(script, { env: { SCANSION_TOKEN: place.token } });
  await job.says('\n');
  await expect.poll(async () => (await place.get('/jobs/own')).state).toBe('running');

  const names = readdirSync(place.home, { recursive: true, encoding: 'utf8' }).filter((name) => name !== 'open');
  expect(names.join()).toMatch(/(?=.*\btoken\b)(?=.*\.spool)(?=.*\.duckdb\.wal)/);
  const files = names.map((name) => join(place.home, name)).filter((path) => statSync(path).isFile());
  const paths = [job.stdout.trim(), ...files, `/proc/${job.pid}/environ`];
  const tryAs = (user) =>
    execFileSync('/usr/bin/python3', ['-c', TRY_ALL, ...paths, place.path('home/open')], {
      cwd: '/',
      encoding: 'utf8',
      ...user,
    })
      .trim()
      .split(' ');
  expect(tryAs(NOBODY)).toEqual([...paths.map(() => 'denied'), 'reached']);
  expect(new Set(tryAs({}))).toEqual(new Set(['reached']));

  // Any user can read a command line.
  writeFileSync(place.path('browser'), '#!/bin/sh\necho "$1" >opened.new; mv opened.new opened', { mode: 0o755 });
  await place.scansion(['open'], { env: { BROWSER: place.path('browser') } }).done;
  await expect.poll(() => place.read('opened')).toMatch(/^file:[^?#]+\.html\n$/);
  const redirect = fileURLToPath(place.read('opened').trim());
  paths.splice(1, Infinity, redirect);
  expect(tryAs(NOBODY)).toEqual(['denied', 'denied', 'reached']);
  const ticket = readFileSync(redirect, 'utf8').split('token=')[1];
  expect(Number.parseInt(ticket, 36) - Date.now() / 1000).toBeLessThan(121);
  expect(place.read('opened') + readFileSync(`/proc/${job.pid}/cmdline`, 'utf8')).not.toContain(place.token);
  job.child.stdin.end('\n');
  await job.done;
});

test.concurrent('with a heap of 160 MB, the server refuses the largest wrong input of each kind, and goes on', async (context) => {
  const place = emptyPlace(context);
  const server = place.scansion(['serve', '--port', '0'], { env: { NODE_OPTIONS: '--max-old-space-size=160' } });
  await server.says('http://');
  const socket = io(place.url + STARTERS_NAMESPACE, { auth: { token: place.token }, transports: ['websocket'] });
  context.onTestFinished(() => void socket.close());
  const ask = (event: string, message: object) => socket.timeout(45_000).emitWithAck(event, message);
  const origin = { job: 'j', starter: 's', name: 'n', command: ['x'], labels: {}, directory: '', user: 'u', host: 'h' };
  const hello = { ...origin, capturesOutput: true, protocol: 1, nowSeconds: 0, live: true };
  const keys = (count: number, value: unknown) =>
    Object.fromEntries(Array.from({ length: count }, (_, at) => [`m${at}`, value]));

  for (const wrong of [{ command: Array(1e6).fill(0) }, { labels: keys(200_000, 0) }, { lines: Array(1e6).fill('') }]) {
    expect((await ask('hello', { ...hello, ...wrong })).error).toMatchObject({
      code: expect.stringMatching(/bad-input|too-large/),
    });
  }
  expect(await ask('hello', hello)).toMatchObject({ ok: true });
  const frames = [
    { status: { processes: Array(300_000).fill({}) } },
    { spans: Array(60_000).fill([-1, -1, -1, -1, -1]) },
    { samples: { '/a': keys(80_000, '') } },
    { samples: { '/a': keys(LIMITS.seriesPerFrame + 1, 1) } },
    { output: 'x'.repeat(2 * LIMITS.outputCharsPerFrame) },
    { output: 'x'.repeat(LIMITS.frameBytes) },
  ];
  const lines = [...frames.map((frame) => JSON.stringify({ seq: 1, atSeconds: 1, ...frame })), '['.repeat(1e6)];
  for (const line of lines) {
    const { refused } = await ask('frames', { nowSeconds: 1, lines: [line] });
    expect(refused).toEqual([expect.stringMatching(/^Line 1 of the batch is .{10,400}$/)]);
  }
  const request = { method: 'POST', headers: { authorization: `Bearer ${place.token}` }, body: Buffer.alloc(8e6, '[') };
  for (const path of ['session', 'drafts/check', 'rules']) {
    expect((await fetch(`${place.url}/api/v1/${path}`, request)).status).toBe(413);
  }
  expect(await ask('frames', { nowSeconds: 1, lines: ['{"seq":1,"atSeconds":1}'] })).toMatchObject({ lastSeq: 1 });
  await ask('frames', { nowSeconds: 1, lines: ['{"seq":2,"atSeconds":1,"end":{"exitCode":0,"cancelled":false}}'] });
});
