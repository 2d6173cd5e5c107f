import { Refusal } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { BLANK_FIELDS, faultIn, requestOf } from './draft.ts';

const draft = { ...BLANK_FIELDS, command: 'make -j4', cores: ' ', require: 'a\r\n\n b', auto: false, file: 'cores: 2' };

test('blank fields are left out, and each line is a requirement', () => {
  expect(requestOf(draft, 'form')).toEqual({ job: { command: 'make -j4', require: ['a\r', ' b'], auto: false } });
});

test('a file is sent without the fields, which are out of sight', () => {
  expect(requestOf(draft, 'file')).toEqual({ file: { name: 'job.yaml', text: 'cores: 2' } });
});

test.each([
  ['memory: Give a unit.', { field: 'memory', cause: 'Give a unit.' }, { field: 'memory', cause: 'Give a unit.' }],
  ['The server did not answer.', undefined, { field: null, cause: 'The server did not answer.' }],
  ['tools: Too long.', { field: 'tools', cause: 'Too long.' }, { field: null, cause: 'tools: Too long.' }],
  [
    'job.yaml:2: no key',
    { field: 'file', cause: 'job.yaml:2: no key' },
    { field: 'file', cause: 'job.yaml:2: no key' },
  ],
])('the place of "%s"', (message, at, fault) => expect(faultIn(new Refusal('bad-input', message, at))).toEqual(fault));
