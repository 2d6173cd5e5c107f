import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isAppPath } from './app-path.ts';

test.each(['/', '/jobs/a%2Fb?view=code&from=1.5', '/?search=..//x', '/rules/api#top'])('%s is a page', (path) => {
  expect(isAppPath(path)).toBe(true);
});

test.each(['', 'hosts', '/api/v1/me', '/?token=x', '/?a=1&%74oken=x', `/${'a'.repeat(5000)}`])(
  'case %# is not',
  (path) => {
    expect(isAppPath(path)).toBe(false);
  },
);

test('a page stays on its site and under its base path', () => {
  const piece = fc.constantFrom(
    '/',
    '/',
    '\\',
    '.',
    '..',
    '%2e',
    '%2E',
    '\t',
    '\n',
    ' ',
    'a',
    ':',
    '@',
    '?',
    '#',
    'http:',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const path = `/${pieces.join('')}`;
      if (!isAppPath(path)) return;
      expect(new URL(path, 'http://site.test').origin).toBe('http://site.test');
      expect(new URL(`http://site.test/base${path}`).pathname).toMatch(/^\/base\//);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
