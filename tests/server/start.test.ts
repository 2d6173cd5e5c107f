import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Output } from '@scansion/protocol';
import { expect, onTestFinished, test } from 'vitest';
import { PortTaken, startServer } from '../../apps/server/src/index.ts';
import { makeOptions, serve } from '../support/in-process.ts';

const fileOf = (home: string) => join(home, 'scansion.duckdb');
const contentsOf = (home: string) => readdirSync(home).map((name) => [name, readFileSync(join(home, name), 'base64')]);

/** Another process that has run the statement and holds the store. Answers with the way to kill it. */
async function holdElsewhere(home: string, sql: string): Promise<() => Promise<unknown>> {
  const script = `
    const instance = await (await import('@duckdb/node-api')).DuckDBInstance.create(process.argv[1]);
    globalThis.held = [instance, await instance.connect()];
    await held[1].run(process.argv[2]);
    console.log('ready');
    process.stdin.resume();`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, fileOf(home), sql]);
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return () => Promise.all([once(child, 'exit'), child.kill('SIGKILL')]);
}

test('a home has one server', async () => {
  const server = await serve();
  const conflict = { code: 'conflict', message: expect.stringContaining('scansion stop') };
  await expect(startServer(server.options)).rejects.toMatchObject(conflict);
  await server.running.close();
  const kill = await holdElsewhere(server.options.home, 'SELECT 1');
  await expect(startServer(server.options)).rejects.toMatchObject(conflict);
  await kill();
  await serve(server.options);
});

test('a taken port is named, and the store is let go', async () => {
  const { port } = (await serve()).running;
  const options = makeOptions({ port });
  const error = await startServer(options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(PortTaken);
  expect(error).toMatchObject({ code: 'unavailable', message: expect.stringMatching(`${port}.*--port`) });
  await serve({ ...options, port: 0 });
});

test('a store from a newer release is refused untouched, its write-ahead log too', async () => {
  const { running, options } = await serve();
  await running.close();
  await (await holdElsewhere(options.home, 'INSERT INTO migrations VALUES (999, 0)'))();
  const before = contentsOf(options.home);
  expect(before.map(([name]) => name)).toContain('scansion.duckdb.wal');
  await expect(startServer(options)).rejects.toThrow(/newer release.*Upgrade/);
  expect(contentsOf(options.home)).toEqual(before);
});

test('a damaged store is refused untouched, and an empty file is taken as no store', async () => {
  const options = makeOptions();
  mkdirSync(options.home);
  writeFileSync(fileOf(options.home), 'rubbish'.repeat(5000));
  const before = contentsOf(options.home);
  await expect(startServer(options)).rejects.toThrow(/damaged.*backup/);
  expect(contentsOf(options.home)).toEqual(before);
  writeFileSync(fileOf(options.home), '');
  await serve(options);
});

test('a home that cannot be written is named', async () => {
  const options = makeOptions();
  writeFileSync(options.home, '');
  await expect(startServer({ ...options, home: join(options.home, 'below') })).rejects.toThrow(
    /Cannot write.*SCANSION_HOME/,
  );
});

test('what was acknowledged is on disk without a clean stop', async () => {
  const server = await serve();
  await (await server.starter()).send({ atSeconds: 1, output: 'kept' });
  const options = makeOptions();
  cpSync(server.options.home, options.home, { recursive: true });
  const recovered = await serve(options);
  expect((await recovered.get<Output>('/jobs/j1/output')).text).toBe('kept');
  expect((await recovered.starter()).lastSeq).toBe(1);
});

test('a client that loses the server is left free to dial again', async () => {
  const server = await serve();
  const { socket } = await server.starter();
  const reason = new Promise((resolve) => socket.once('disconnect', resolve));
  await server.running.close();
  expect(await reason).toMatch(/^transport/);
});

test('damage in the middle of the write-ahead log is refused untouched, and not taken for its end', async () => {
  const server = await serve();
  const starter = await server.starter();
  for (const output of ['first', 'second', 'third']) await starter.send({ atSeconds: 1, output: output.repeat(100) });
  const options = makeOptions();
  mkdirSync(options.home);
  cpSync(fileOf(server.options.home), fileOf(options.home));
  const log = readFileSync(`${fileOf(server.options.home)}.wal`);
  log.write('SECOND', log.indexOf('secondsecond'));
  writeFileSync(`${fileOf(options.home)}.wal`, log);
  const before = contentsOf(options.home);
  await expect(startServer(options)).rejects.toThrow(/damaged.*backup/);
  expect(contentsOf(options.home)).toEqual(before);
});
