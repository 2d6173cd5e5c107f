import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { focusLabel, programFocus } from './focus.ts';
import { hashToken, makeTicket, ticketExpiry } from './ticket.ts';
import { format, formatCommand } from './units.ts';

test('any name is one step of a focus, and reads back as itself', () => {
  const names = fc.string({ unit: fc.constantFrom('/', '%', '2F', '[', ']', 'a', ' ') });
  const holds = (name) => {
    expect(programFocus('host', name).split('/')).toHaveLength(4);
    expect(focusLabel(programFocus('host', name))).toBe(name);
  };
  fc.assert(fc.property(names, holds), { seed: 1 });
});

test('a shown command means the same to a shell', () => {
  const words = ['a b', "it's", '', '$HOME', '*', '-P', 'żółć'];
  expect(execFileSync('sh', ['-c', `printf '%s|' ${formatCommand(words)}`]).toString()).toBe(`${words.join('|')}|`);
});

test.for([
  [null, 'bytes', '–'],
  [1536, 'bytes', '1.5 KiB'],
  [0.25, 'seconds', '250 ms'],
  [59.99, 'seconds', '1 min 0 s'],
  [1.001, 'cores', '1 core'],
])('%s %s is %s', ([value, unit, text]) => {
  expect(format(value, unit)).toBe(text);
});

test('a ticket holds only for its own token and expiry', () => {
  const ticket = makeTicket(hashToken('one'), 1000);
  expect(ticketExpiry(hashToken('one'), ticket)).toBe(1000);
  expect(ticketExpiry(hashToken('two'), ticket)).toBeUndefined();
  expect(ticketExpiry(hashToken('one'), `z${ticket.slice(1)}`)).toBeUndefined();
  expect(ticketExpiry(hashToken('one'), '')).toBeUndefined();
});
