import { appendFileSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '@scansion/protocol';
import { frameSchema } from '@scansion/protocol/schemas';
import { Context } from '@scansion/tdp';
import { expect, test } from 'vitest';
import { FrameBuilder } from './frames.ts';
import { Spool } from './spool.ts';

const HEADER = { version: 1, identity: { job: 'j', starter: 's' }, url: null, startedAt: 0 };

function create({ onTestFinished }) {
  const directory = mkdtempSync(join(tmpdir(), 'scansion-spool-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return { directory, spool: Spool.create(directory, HEADER), path: join(directory, 'j.s.spool') };
}

function drain(spool) {
  const lines = [];
  while (!spool.isEmpty) {
    const batch = spool.nextBatch();
    lines.push(...batch.lines);
    batch.delivered();
  }
  return lines;
}

test('it is adopted only once its starter has gone, whole but for a line that a crash cut off', (context) => {
  const { directory, spool, path } = create(context);
  const lines = Array.from({ length: 500 }, (_, index) => `ż${index}`);
  for (const line of lines) spool.append(line, false);
  expect(Spool.adopt(path)).toBeUndefined();
  spool.close();
  appendFileSync(path, '{"seq":');
  const adopted = Spool.adopt(path);
  expect([adopted.header, drain(adopted)]).toEqual([HEADER, lines]);
  adopted.close();
  expect(readdirSync(directory)).toEqual([]);
});

test('a full spool drops frames, says so later, sends the status again, and always keeps the end', (context) => {
  const { spool } = create(context);
  const attributes = new Context();
  const write = (line, isLast) => spool.append(line, isLast);
  const frames = new FrameBuilder(attributes, { nowSeconds: () => 0, isConnected: () => false, write });
  const filler = 'x'.repeat(LIMITS.frameBytes / 2 - 1);
  while (spool.append(filler, false) || spool.append('x'.repeat(999), false) || spool.append('x', false));
  attributes.put('totals', { cpuSeconds: 1, peakMemoryBytes: null });
  frames.cut(1);
  frames.cut(2, { exitCode: 0, cancelled: false });
  expect(frameSchema.parse(JSON.parse(drain(spool).at(-1)))).toMatchObject({
    status: { totals: { cpuSeconds: 1 } },
    events: [{ kind: 'spool-full' }],
    end: { exitCode: 0 },
  });
  spool.close();
});
