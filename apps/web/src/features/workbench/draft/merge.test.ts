import fc from 'fast-check';
import { expect, test } from 'vitest';
import { combine, editsBetween } from './merge.ts';

const BASE = 'id: a\nwhen: x > 1\nfor: 2s\nsay: Hello\n';

test('changes to different lines are combined, whatever the line ends', () => {
  const [mine, theirs] = [BASE.replace('x > 1', 'x > 2'), BASE.replace('2s', '5s')];
  const both = 'id: a\nwhen: x > 2\nfor: 5s\nsay: Hello\n';
  expect(combine(BASE, mine, theirs)).toBe(both);
  expect(combine(BASE, mine.trimEnd(), theirs.replaceAll('\n', '\r\n'))).toBe(both);
});

test('two changes to one line, or two additions at one place, are left to a person', () => {
  expect(combine(BASE, BASE.replace('x >', 'y >'), BASE.replace('> 1', '> 2'))).toBeNull();
  expect(combine(BASE, `${BASE}mode: off\n`, `${BASE}mode: act\n`)).toBeNull();
});

const texts = fc.array(fc.constantFrom('a\n', 'b\n', 'ż😀\n', '\n'), { minLength: 1 }).map((lines) => lines.join(''));

test('the edits between two texts make the second of the first, and a lone or shared change is kept whole', () => {
  const property = fc.property(texts, texts, (base, changed) => {
    const made = editsBetween(base, changed).reduceRight(
      (text, { from, to, insert }) => text.slice(0, from) + insert + text.slice(to),
      base,
    );
    const merged = [combine(base, changed, base), combine(base, base, changed), combine(base, changed, changed)];
    expect([made, ...merged]).toEqual(Array(4).fill(changed));
  });
  fc.assert(property, { seed: 1 });
});
