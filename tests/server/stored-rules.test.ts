import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { work } from '../support/farm-frames.ts';
import { serve } from '../support/in-process.ts';

const rule = (knob: string) => `id: mine\nwhen: farm.workers < 3\nsay: Grow.\naction: { knob: ${knob}, value: 3 }\n`;

test('a misspelt knob cannot be saved, but a stored rule that has one runs and can be switched off', async () => {
  const first = await serve();
  const refused = await first.call('PUT /rules/mine', { text: rule('worker'), base: null });
  expect(refused.body.error.message).toContain('Did you mean "workers"?');
  await first.call('PUT /rules/mine', { text: rule('workers'), base: null });
  await first.running.close();
  const store = await DuckDBInstance.create(join(first.options.home, 'scansion.duckdb'));
  const connection = await store.connect();
  await connection.run('UPDATE rule_versions SET text = ?', [rule('worker')]);
  connection.closeSync();
  store.closeSync();

  const server = await serve(first.options);
  expect(await server.get('/rules/mine')).toMatchObject({ text: rule('worker'), mode: 'act' });
  await work(await server.starter(), 1, 1, 10);
  expect((await server.job()).findings.map(({ id }) => id)).toContain('mine');
  expect((await server.call('POST /rules/mine/mode', { mode: 'off', base: 1 })).body).toMatchObject({ mode: 'off' });
});
