import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedText } from '../../protocol/src/damage.fixture.ts';
import { parseSize } from './sizes.ts';

test.each(['4G', '4g', '4 GB', '4GiB', '4Gi', '4096M', ' 4.0\u00a0gb ', '4194304k', '4294967296 B'])(
  '%j is 4 GiB',
  (text) => {
    expect(parseSize(text)).toBe(4 * 2 ** 30);
  },
);

test('a fraction is rounded up to whole bytes', () => {
  expect(['1.5G', '.5T', '0.1K', '123 B'].map(parseSize)).toEqual([1.5 * 2 ** 30, 2 ** 39, 103, 123]);
});

test.each([
  ['4', /no unit.*4M or 4G/],
  ['1,5G', /comma.*1\.5G/],
  ['0G', /above zero/],
  ['-1G', /above zero/],
  ['9999T', /more than any machine/],
  ...['', 'G', '4X', '1e3G', '4G 2M', 'Infinity', '9'.repeat(1e5)].map((text) => [text, /not a size/] as const),
])('%#: a bad size is refused', (text, message) => {
  expect(() => parseSize(text)).toThrow(message);
});

test('a damaged size is whole bytes that a machine could have, or a short refusal', () => {
  const holds = (text: string) => {
    try {
      const bytes = parseSize(text);
      return Number.isSafeInteger(bytes) && bytes > 0 && bytes <= 2 ** 50;
    } catch (error) {
      return error.code === 'bad-input' && error.message.length < 200;
    }
  };
  const texts = fc.oneof(...['1.5G', '4096 MiB', '.5t', '123 bytes'].map(damagedText));
  fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 2000 });
});
