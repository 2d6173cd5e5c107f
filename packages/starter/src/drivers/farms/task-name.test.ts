import { expect, test } from 'vitest';
import { nameTask } from './task-name.ts';

test.each([
  [['g++', '-O2', '-c', 'src/lulesh.cc', '-o', 'lulesh.o'], [], 'lulesh.cc'],
  [['/bin/sh', '-c', 'cd src && gcc -MF a.d -c a.c -o a.o'], [], 'a.c'],
  [['g++', 'a.o', 'b.o', '-o', 'solver', '-lm'], [], 'solver'],
  [['/bin/sh', '-c', "timeout 8 sh -c 'while :; do :; done' parser.o || true"], ['timeout', 'sh', 'while'], 'parser.o'],
  [['python3', 'fit.py', '17'], ['fit.py'], '17'],
  [['xz', '-k', 'logs/monday'], [], 'monday'],
  [['true'], [], undefined],
])('%j', (argv, shared, name) => expect(nameTask(argv, new Set(shared))).toBe(name));
