import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MiB, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const run = (...argv) => place.scansion(['run', '--quiet', '--', ...argv]).done;
const needsOf = async (job) => JSON.parse((await place.scansion(['needs', job, '--json']).done).stdout);

test('plain runs teach a model that scales with the input, and submit uses it', async () => {
  const script = "Buffer.alloc(require('fs').statSync(process.argv[2]).size * 1024, 1); setTimeout(() => {}, 300)";
  writeFileSync(place.path('grow.cjs'), script);
  for (const size of [40, 160, 80, 400]) writeFileSync(place.path(`${size}.dat`), Buffer.alloc(size * 1024));
  for (const size of [40, 160, 80]) await run('node', 'grow.cjs', `${size}.dat`);

  const { predicted, next, used } = await needsOf('grow.cjs');
  expect(predicted).toMatchObject({ level: 'same-program', runCount: 2 });
  expect(next).toMatchObject({ level: 'same-command', runs: [{ inputBytes: 80 * 1024 }] });
  expect(next.memoryBytes.expected).toBe(used.peakMemoryBytes);

  const { stdout } = await place.scansion(['needs', 'grow.cjs']).done;
  expect(stdout).toContain('The model rests on 1 run of the same command and inputs.');
  expect(stdout).toMatch(/^Memory +[\d.]+ MiB \([\d.]+ MiB to [\d.]+ MiB\) +– +[\d.]+ MiB +[\d.]+ MiB$/m);
  expect(stdout).toMatch(/--cores \d --memory \d+M/);

  const dry = await place.scansion(['submit', '--dry-run', '--json', '--', 'node', 'grow.cjs', '400.dat']).done;
  const { allocation, predicted: scaled } = JSON.parse(dry.stdout);
  expect(scaled).toMatchObject({ level: 'same-program', runCount: 3, usesInputSize: true });
  expect(allocation.memoryFrom).toBe('model');
  expect(allocation.memoryBytes).toBeGreaterThan(300 * MiB);
});

test('unrelated lines of shell do not inform each other, and an instant failure has no model', async () => {
  await run('sh', '-c', 'true');
  await run('sh', '-c', 'exit 2');
  expect(await needsOf('sh')).toMatchObject({ predicted: null, next: null });
  expect((await place.scansion(['needs', 'sh']).done).stdout).toContain('there is no model');
});

test('an unknown job is refused', async () => {
  const { code, stderr } = await place.scansion(['needs', 'nothing']).done;
  expect([code, stderr]).toEqual([1, expect.stringContaining('No job has the id or name "nothing"')]);
});
