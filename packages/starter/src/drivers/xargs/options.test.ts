import { expect, test } from 'vitest';
import { parseXargsOptions } from './options.ts';

test.for([
  ['-P 4 xz', 4],
  ['-P4 xz', 4],
  ['-0rP 3 -n1 xz', 3],
  ['--max-procs=5 xz', 5],
  ['--max-p 6 xz', 6],
  ['-P 2 -P 7 xz', 7],
  ['-I {} -P 0 xz {}', 0],
  ['-i -P 2 xz {}', 2],
  ['--null --max-lines --replace -P 2 xz', 2],
  ['-I -P grep 4', undefined],
  ['-iP 4', undefined],
  ['-n 1 grep -P 4', undefined],
  ['-- -P 4', undefined],
])('xargs %s has %s workers', ([line, workers]) => {
  expect(parseXargsOptions(['xargs', ...line.split(' ')]).workers).toBe(workers);
});

test.for(['-a list -P 1', '-alist', '--arg-file=list', '--arg list'])('xargs %s reads a file', (line) => {
  expect(parseXargsOptions(['xargs', ...line.split(' ')]).inputFile).toBe('list');
});
