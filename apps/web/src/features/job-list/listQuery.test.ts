import { expect, test } from 'vitest';
import { parseListQuery } from './listQuery.ts';

test.each([
  ['search=xz&state=failed&page=3', { search: 'xz', state: 'failed', page: 3 }],
  ['state=asleep&page=-1', { search: '', page: 1 }],
  ['page=1.5', { search: '', page: 1 }],
  [`search=${'x'.repeat(999)}`, { search: 'x'.repeat(200), page: 1 }],
])('address %#', (address, query) => expect(parseListQuery(new URLSearchParams(address))).toEqual(query));
