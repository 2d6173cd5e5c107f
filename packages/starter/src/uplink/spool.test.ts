import { mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS, Refusal } from '@scansion/protocol';
import { frameSchema } from '@scansion/protocol/schemas';
import { Context } from '@scansion/tdp';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { FrameBuilder } from './frames.ts';
import { openSpool } from './open-spool.ts';
import { Recording } from './recording.ts';

const root = mkdtempSync(join(tmpdir(), 'scansion-spool-'));
afterAll(() => rmSync(root, { recursive: true }));

// Filling the real cap would only take longer.
Object.assign(LIMITS, { spoolBytes: 3 * LIMITS.frameBytes });

const END = { exitCode: 0, cancelled: false };
const FRAMES = Array.from({ length: 12 }, (_, at) => ({
  seq: at + 1,
  atSeconds: at,
  output: 'żółć\n'.repeat(at % 4),
  ...(at === 11 && { end: END }),
}));

function create({ records = false, frames = [] } = {}) {
  const directory = mkdtempSync(join(root, 'case-'));
  const warnings = [];
  const spool = openSpool({
    identity: { job: 'j', starter: 's' },
    spoolDirectory: directory,
    recordTo: records ? join(directory, 'run.scansion') : undefined,
    url: null,
    warn: (message) => warnings.push(message),
  });
  for (const frame of frames) spool.append(JSON.stringify(frame), 'end' in frame);
  return { directory, spool, path: spool.file.path, warnings };
}

function drain(spool) {
  const lines = [];
  while (!spool.isEmpty) {
    const batch = spool.nextBatch();
    lines.push(...batch.lines);
    batch.delivered();
  }
  return lines.map((line) => JSON.parse(line));
}

test('a spool goes once it is delivered, and a recording stays whole', () => {
  const frames = Array.from({ length: 500 }, (_, at) => ({ seq: at + 1, atSeconds: at }));
  const [spooled, recorded] = [create({ frames }), create({ frames, records: true })];
  for (const { spool } of [spooled, recorded]) expect(drain(spool)).toEqual(frames);
  expect([spooled.spool.close(), recorded.spool.close()]).toEqual([false, true]);
  expect(readdirSync(spooled.directory)).toEqual([]);
  expect([...new Recording(recorded.path).frames()]).toEqual(frames);
});

test('a full spool drops frames, says so later, sends the status again, and always keeps the end', () => {
  const { spool } = create();
  const attributes = new Context();
  const write = (line, isLast) => spool.append(line, isLast);
  const frames = new FrameBuilder(attributes, { nowSeconds: () => 0, hasRoom: () => false, write });
  for (const length of [LIMITS.frameBytes / 2, 999, 1]) while (spool.append('1'.repeat(length), false));
  attributes.put('paused', true);
  frames.cut(1);
  frames.cut(2, END);
  expect(frameSchema.parse(drain(spool).at(-1))).toMatchObject({
    status: { paused: true },
    events: [{ kind: 'spool-full' }],
    end: END,
  });
  spool.close();
});

test('a recording has no cap', () => {
  const { spool, path } = create({ records: true });
  const output = 'x'.repeat(LIMITS.frameBytes - 100);
  const count = LIMITS.spoolBytes / LIMITS.frameBytes + 2;
  for (let seq = 1; seq <= count; seq++) spool.append(JSON.stringify({ seq, atSeconds: seq, output }), false);
  spool.close();
  expect(Array.from(new Recording(path).frames(), ({ seq }) => seq)).toHaveLength(count);
});

test('format 1 is read, also after an editor has added a BOM, CRLF and blank lines', () => {
  const lines = [
    'scansion-recording 1 7a72510e {"identity":{"job":"j","starter":"s"},"url":null,"startedAt":1790000000000}',
    '9145b7a5 {"seq":1,"atSeconds":2,"end":{"exitCode":0,"cancelled":false}}',
  ];
  const path = join(root, 'edited');
  writeFileSync(path, `\uFEFF${lines.join('\r\n\r\n')}`);
  const recording = new Recording(path);
  expect([...recording.frames()]).toEqual([{ seq: 1, atSeconds: 2, end: END }]);
  expect(recording).toMatchObject({ header: { startedAt: 1_790_000_000_000 }, damagedLines: 0 });
});

const harm = fc.record({
  kind: fc.constantFrom('flip', 'zero', 'insert', 'remove', 'repeat', 'cut'),
  place: fc.nat(9999),
  noise: fc.uint8Array({ minLength: 1, maxLength: 120 }),
});

function damage(whole, harms, fromByte = 0) {
  return harms.reduce((bytes, { kind, place, noise }) => {
    const at = fromByte + Math.floor((place / 10_000) * (bytes.length - fromByte));
    const [head, tail] = [bytes.subarray(0, at), bytes.subarray(at)];
    const rest = {
      flip: [tail.subarray(0, 1).map((byte) => byte ^ (1 << (noise[0] % 8))), tail.subarray(1)],
      zero: [Buffer.alloc(noise.length), tail.subarray(noise.length)],
      insert: [noise, tail],
      remove: [tail.subarray(noise.length)],
      repeat: [tail.subarray(0, 2 * noise.length), tail],
      cut: [],
    };
    return Buffer.concat([head, ...rest[kind]]);
  }, whole);
}

const harms = fc.array(harm, { minLength: 1, maxLength: 4 });
const withoutEvents = ({ events: _, ...frame }) => frame;

/** The frames whose lines are still as they were written. */
function untouched(whole, damaged) {
  const lines = whole.toString('latin1').split('\n').slice(1);
  return FRAMES.filter((_, at) => damaged.toString('latin1').includes(`\n${lines[at]}\n`));
}

test('a damaged file is refused, or gives each intact frame once, invents none, and shows what it lacks', () => {
  const { spool, path } = create({ frames: FRAMES, records: true });
  spool.close();
  const whole = readFileSync(path);
  const headerLine = whole.subarray(0, whole.indexOf('\n') + 1);
  const property = fc.property(harms, (each) => {
    const damaged = damage(whole, each);
    writeFileSync(path, damaged);
    try {
      const recording = new Recording(path);
      const frames = Array.from(recording.frames(), withoutEvents);
      expect(recording.header).toEqual(spool.header);
      expect(frames).toEqual(FRAMES.filter(({ seq }) => frames.some((frame) => frame.seq === seq)));
      expect(frames).toEqual(expect.arrayContaining(untouched(whole, damaged)));
      const showsLoss = recording.damagedLines + recording.missingFrames > 0 || !recording.hasEnd;
      if (frames.length < FRAMES.length) expect(showsLoss).toBe(true);
    } catch (error) {
      if (!(error instanceof Refusal) || damaged.indexOf(headerLine) === 0) throw error;
      expect(error.message).toContain(path);
    }
    expect(readFileSync(path).equals(damaged)).toBe(true);
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});

test('a spool that is damaged under its starter still delivers the end, and a copy is kept', () => {
  const property = fc.property(harms, (each) => {
    const { spool, path, directory, warnings } = create({ frames: FRAMES });
    const damaged = damage(readFileSync(path), each, spool.file.startBytes);
    writeFileSync(path, damaged);
    const frames = drain(spool);
    spool.close();
    expect(FRAMES).toEqual(expect.arrayContaining(frames));
    expect(frames.at(-1)).toEqual(FRAMES.at(-1));
    if (new Set(frames.map(({ seq }) => seq)).size === FRAMES.length) return;
    expect(warnings[0]).toContain('was damaged');
    expect(readFileSync(join(directory, readdirSync(directory).sort()[0])).equals(damaged)).toBe(true);
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
});

test("a dead starter's spool ends in an unknown end, and a line that the crash cut off is no damage", () => {
  const { spool, path } = create({ frames: FRAMES.slice(0, 3) });
  spool.close();
  truncateSync(path, readFileSync(path).length - 5);
  const recording = new Recording(path);
  const unknown = { seq: 8, atSeconds: 1, end: { exitCode: null, cancelled: false } };
  expect([[...recording.frames(7)], recording.damagedLines]).toEqual([[...FRAMES.slice(0, 2), unknown], 0]);
});
