// Damaged forms of good input, for the property tests of parsers.
import fc from 'fast-check';

const ODD_TEXTS = [
  '',
  ' ',
  '\n',
  '\0',
  '-',
  '-1',
  '1e999',
  '9'.repeat(400),
  'NaN',
  '0x',
  ')',
  '(',
  '"',
  '\\',
  '{',
  '\ud800',
];
const ODD_VALUES = [
  ...[null, true, -1, 0, 0.5, 2 ** 31, 2 ** 53, 1e9, 1e308, 5e-324, [], {}, [[]], [null]],
  ...['', '/', '__proto__', 'constructor', 'toString', '\0', '\ud800', '%', 'x'.repeat(5000)],
];

/** With a few stretches cut out, replaced or doubled, or with its end cut off. */
export function damagedText(text: string): fc.Arbitrary<string> {
  const put = fc.oneof(fc.constantFrom(...ODD_TEXTS, text), fc.string({ unit: 'binary', maxLength: 3 }));
  const edit = fc.tuple(fc.noBias(fc.nat(text.length)), fc.constantFrom(0, 1, 1, 3, 10, Infinity), put);
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((was, [at, cut, put]) => was.slice(0, at) + put + was.slice(at + cut), text));
}

function pathsOf(value: unknown): string[][] {
  const inner = typeof value === 'object' && value ? Object.entries(value) : [];
  return inner.flatMap(([key, each]) => [[key], ...pathsOf(each).map((path) => [key, ...path])]);
}

function changed(value: unknown, [key = '', ...rest]: string[], change: (entry: unknown[]) => unknown[]): unknown {
  if (typeof value !== 'object' || !value) return value;
  const entries = Object.entries(value).map((entry) =>
    entry[0] !== key ? entry : rest.length > 0 ? [key, changed(entry[1], rest, change)] : change(entry),
  );
  return Array.isArray(value) ? entries.map(([, each]) => each) : Object.fromEntries(entries);
}

/** As JSON: damaged as text, or still JSON, with a value or a key that is odd or missing. */
export function damagedJson(value: unknown): fc.Arbitrary<string> {
  const path = fc.noBias(fc.constantFrom(...pathsOf(value)));
  const odd = fc.noBias(fc.constantFrom(...ODD_VALUES, undefined));
  const reshaped = fc.tuple(path, odd, fc.nat(5)).map(([at, put, kind]) => {
    return JSON.stringify(changed(value, at, ([key, was]) => (kind === 5 ? [String(put), was] : [key, put])));
  });
  return fc.oneof({ arbitrary: reshaped, weight: 4 }, damagedText(JSON.stringify(value)));
}
