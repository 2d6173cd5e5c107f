import { once } from 'node:events';
import { mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { beforeAll, describe, expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { emptyPlace, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const finish = (...words) => place.scansion(words).done;
const leftovers = (own = place) => readdirSync(own.directory).filter((name) => name.endsWith('.part'));

describe('report and export', () => {
  beforeAll(() => finish('run', '--name', 'nap', '--', 'sleep', '0.4'));

  test('write what the ending names, from a remote server with a viewer token', async (context) => {
    const SCANSION_TOKEN = (await finish('token', 'create', 'reader')).stdout.trim();
    const remote = emptyPlace(context);
    writeFileSync(remote.path('kept.csv'), 'old', { mode: 0o600 });
    symlinkSync('kept.csv', remote.path('link.CSV'));
    const commands = [
      ['report', 'nap'],
      ['export', 'nap', '-o', 'link.CSV'],
      ['export', 'nap', '-o', 'a b.parquet'],
    ];
    const [report] = await Promise.all(
      commands.map((words) => remote.scansion(words, { env: { SCANSION_URL: place.url, SCANSION_TOKEN } }).done),
    );
    expect(remote.read(/^Wrote (nap-\w+\.html) /.exec(report.stdout)[1])).toMatch(/^<!doctype html>.*Succeeded in/s);
    expect(remote.read('kept.csv')).toMatch(/^job,name,.*,nap,.*cpu\.cores/s);
    expect(statSync(remote.path('kept.csv')).mode & 0o777).toBe(0o600);
    expect(remote.read('a b.parquet')).toMatch(/^PAR1.*PAR1$/s);
  });

  test('say why they cannot, and leave what was there', async () => {
    for (const name of ['data.xlsx', 'data.csv']) writeFileSync(place.path(name), 'mine');
    mkdirSync(place.path('folder.csv'));
    const cases = [
      ['export nap -o data.xlsx', 'End its name in .csv or .parquet'],
      ['report nap -o data.csv', 'End its name in .html'],
      ['export nobody -o data.csv', 'No job has the id or name'],
      ['export nap -o folder.csv', 'it is a folder'],
      ['export nap -o missing/data.csv', 'its folder does not exist'],
    ];
    for (const [words, cause] of cases) {
      expect(await finish(...words.split(' '))).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    }
    expect([place.read('data.xlsx'), place.read('data.csv'), leftovers()]).toEqual(['mine', 'mine', []]);
  });

  test('keep the old file when the download is cut or interrupted', async (context) => {
    const responses = [];
    const server = createServer(({ url }, response) => {
      if (!url.endsWith('.csv')) return response.end('{"id":"j1"}');
      response
        .writeHead(200, { 'content-disposition': 'attachment' })
        .write('job,name\n', () => responses.push(response));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    context.onTestFinished(() => void server.close());
    writeFileSync(place.path('old.csv'), 'mine');
    const start = async () => {
      const run = place.scansion(['export', 'j1', '-o', 'old.csv'], {
        env: { SCANSION_URL: `127.0.0.1:${server.address().port}` },
      });
      await expect.poll(() => responses.length).toBe(1);
      return [run, responses.pop()];
    };
    const [cut, response] = await start();
    response.destroy();
    expect(await cut.done).toMatchObject({ code: 1, stderr: expect.stringContaining('old.csv was not written') });
    const [interrupted] = await start();
    interrupted.child.kill('SIGINT');
    expect((await interrupted.done).signal).toBe('SIGINT');
    expect([place.read('old.csv'), leftovers()]).toEqual(['mine', []]);
  });
});

describe("run's closing lines", () => {
  function inTerminal(context, line, env = {}) {
    need(context, 'script', 'bsdutils');
    return place.start('script', ['-qec', line, '/dev/null'], { env: { CI: '', ...env } }).done;
  }

  test('give the time, the efficiency, the top finding and a link, even with a runner token', async (context) => {
    const SCANSION_TOKEN = (await finish('token', 'create', 'node', '--role', 'runner')).stdout.trim();
    writeFileSync(place.path('naps'), '0.2\n'.repeat(300));
    const job = 'xargs -a naps -P 1 -n 1 sleep & until [ -e go ]; do sleep 1; done; kill $!; echo out; exit 3';
    const ended = inTerminal(context, `"$S" run --name naps -- sh -c '${job}' > out`, { SCANSION_TOKEN });
    await expect.poll(async () => (await place.get('/jobs/naps')).findings?.length).toBeGreaterThan(0);
    writeFileSync(place.path('go'), '');
    const { code, stdout } = await ended;
    const { id, findings } = await place.get('/jobs/naps');
    expect(stdout.trim().split('\r\n')).toEqual(
      expect.arrayContaining([
        'scansion: naps ended with status 3',
        expect.stringMatching(/^ {2}Time +[\d.]+ s, with .* of CPU/),
        expect.stringMatching(/^ {2}Efficiency +\d+%: it kept [\d.]+ of [\d.]+ cores? busy$/),
        `  Finding     ${findings[0].summary}`,
        expect.stringContaining(`${place.url}/jobs/${id}?token=`),
      ]),
    );
    expect([code, place.read('out')]).toEqual([3, 'out\n']);
  });

  test('are left out with --quiet, and where standard error is no terminal', async (context) => {
    const { stdout } = await inTerminal(context, '"$S" run --quiet -- true; "$S" run -- true 2> err');
    expect(stdout).toBe('');
    expect(place.read('err')).toMatch(/^scansion: watch job [^\n]*\n$/);
  });

  test('hold what the starter measured when the server is away', async (context) => {
    const { code, stdout } = await inTerminal(context, '"$S" run -- sleep 0.3', {
      SCANSION_URL: '127.0.0.1:1',
      SCANSION_HOME: place.path('away'),
    });
    expect(code).toBe(0);
    expect(stdout).toMatch(/sleep succeeded\s+Time .*\s+Efficiency .*\s+$/);
  });
});

test('a base path that cannot work is refused', async () => {
  for (const path of ['http://host/a', '/a b', '/a/../b', '/a"', '/api']) {
    expect(await finish('serve', '--base-path', path)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--base-path'),
    });
  }
});
