import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seal, unpackChanges, unpackSamples } from './block.ts';
import { ByteReader, ByteWriter } from './bytes.ts';
import { readColumn, writeColumn } from './columns.ts';
import { packSamples, packSpans } from './entries.ts';
import { Lanes } from './lanes.ts';

const SEEDED = { seed: 9, numRuns: 300 };
const decimal = fc
  .tuple(fc.integer(), fc.integer({ min: -20, max: 14 }))
  .map(([digits, at]) => Number(`${digits}e${at}`));
const anyNumber = fc
  .oneof(decimal, fc.maxSafeInteger(), fc.double({ noNaN: true, noDefaultInfinity: true }))
  .map((one) => one + 0);
const alike = fc
  .tuple(fc.array(fc.integer({ min: -500, max: 500 })), fc.constantFrom(1, 4096, 2 ** 37), fc.constantFrom(1, 100, 1e7))
  .map(([steps, unit, scale]) => steps.map((step) => (step * unit) / scale));

function pack(values: number[]) {
  const writer = new ByteWriter();
  writeColumn(writer, values);
  return writer.take();
}

test('any column of numbers comes back exactly', () => {
  const comesBack = (values: number[]) => void expect(readColumn(new ByteReader(pack(values)))).toEqual(values);
  fc.assert(fc.property(fc.oneof(fc.array(anyNumber), fc.array(decimal), alike), comesBack), SEEDED);
});

test('memory that grows by pages, and a share, take about a byte each', () => {
  const pages = Array.from({ length: 200 }, (_, at) => 4096 * (900_000 + 7 * at + (at % 5)));
  const shares = pages.map((_, at) => (60 + (at % 40)) / 100);
  for (const values of [pages, shares]) expect(pack(values).length).toBeLessThan(215);
});

test('a column that is cut short is an error, not numbers', () => {
  expect(() => readColumn(new ByteReader(pack([1, 200, 30_000]).subarray(0, -1)))).toThrow('ends too soon');
});

test('a block gives back each entry, its samples in their order, and only the series that are wanted', () => {
  const row = fc.uniqueArray(fc.tuple(fc.nat(12), anyNumber), { selector: ([key]) => key });
  const entry = fc.record({
    starterKey: fc.nat(2),
    seq: fc.nat(),
    atSeconds: fc.nat().map((ticks) => ticks / 1000),
    changes: fc.option(fc.string({ unit: 'binary' }).map((text) => JSON.stringify({ text }))),
    row: fc.option(row),
  });
  const samplesOf = (pairs, keeps = (_key: number) => true) => {
    const kept = pairs?.filter(([key]) => keeps(key));
    return kept ? { seriesKeys: kept.map(([key]) => key), values: kept.map(([, value]) => value) } : null;
  };
  const property = fc.property(fc.array(entry, { minLength: 1 }), fc.uniqueArray(fc.nat(12)), (entries, wanted) => {
    const block = seal(
      entries.map((one) => ({ ...one, packedSamples: one.row && packSamples(samplesOf(one.row)), packedSpans: null })),
    );
    const expected = (keeps?) =>
      entries.map(({ row, changes: _, ...head }) => ({ ...head, samples: samplesOf(row, keeps) }));
    expect(unpackSamples(block.samples)).toEqual(expected());
    expect(unpackSamples(block.samples, new Set(wanted))).toEqual(expected((key) => wanted.includes(key)));
    expect(unpackChanges(block.changes)).toEqual(entries.map(({ changes }) => changes));
  });
  fc.assert(property, SEEDED);
});

test("a block's spans come back by lane, and its time covers them", () => {
  const time = fc.nat(1e9).map((ticks) => ticks / 1e4);
  const property = fc.property(
    fc.array(fc.tuple(fc.nat(3), time, time, fc.nat(9), time), { minLength: 1 }),
    (spans) => {
      const entry = { starterKey: 1, seq: 1, atSeconds: 5, changes: null, packedSamples: null };
      const block = seal([{ ...entry, packedSpans: packSpans(spans, 0) }]);
      const lanes = new Lanes();
      lanes.addPacked(block.spans);
      expect(lanes.all.flat()).toEqual(spans.toSorted((a, b) => a[0] - b[0]));
      expect(spans.every(([, from, to]) => from >= block.fromSeconds && to <= block.toSeconds)).toBe(true);
    },
  );
  fc.assert(property, SEEDED);
});
