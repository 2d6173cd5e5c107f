import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { idleness } from './idleness.ts';

const directory = mkdtempSync(join(tmpdir(), 'scansion-idleness-'));
afterAll(() => rmSync(directory, { recursive: true }));

function scoreOf(text) {
  writeFileSync(join(directory, 'load.csv'), text);
  return idleness([join(directory, 'load.csv')]).then(({ figures }) => figures);
}

test('scores what was last heard against the next sample, however the file was saved', async () => {
  const expected = { sentShare: 1 / 3, error: 1, rawError: 1.5 };
  expect(await scoreOf('a,b\n10,0\n12,0\n8,0\n')).toEqual(expected);
  expect(await scoreOf('\ufeff"a","b"\r\n10%, 0\r\n\r\n12.0,0\r\n8,0')).toEqual(expected);
});

test.for([
  ['a,b\n1,2\n', 'fewer than two samples'],
  ['7,3\n1,2\n3,4\n', 'begins with numbers'],
  ['a,b\n1,2\n3\n', 'line 3: it has 1 fields'],
  ['a,b\n1,2\n3,101\n', 'line 3: b has "101"'],
  ['a,b\n1,\n3,4\n', 'line 2: b has ""'],
  ['a;b\n1,5;2\n3;4\n', 'line 2: a has "1,5"'],
])('refuses %j', async ([text, message]) => {
  await expect(scoreOf(text)).rejects.toThrow(message);
});
