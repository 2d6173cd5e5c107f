import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { classifyBlock } from './blocking.ts';
import { CoreLoadMeter } from './host.ts';
import { signalProcess } from './identity.ts';
import { readIo, readMemory } from './process.ts';
import { parseStat, readStat } from './stat.ts';

test('no name can shift the fields after it', () => {
  const names = fc.string({ unit: fc.constantFrom(')', '(', ' ', '\n', 'R', '1', 'ż'), maxLength: 15 });
  const holds = (name) => {
    const stat = parseStat(`7 (${name}) S 1 7 7 0 -1 0 0 0 0 0 150 50 20 10 20 0 3 0 9000 0 0\n`);
    expect(stat).toMatchObject({ pid: 7, name, state: 'S', cpuSeconds: 2, threads: 3, startTicks: 9000 });
  };
  fc.assert(fc.property(names, holds), { seed: 1 });
});

test('a reused pid is not signalled, and a process that has gone reads as nothing', async () => {
  const child = spawn('sleep', ['100']);
  const stat = readStat(child.pid);
  expect(signalProcess({ pid: child.pid, startTicks: stat.startTicks - 1 }, 'SIGKILL')).toBe(false);
  expect(signalProcess(stat, 'SIGTERM')).toBe(true);
  expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
  expect([readStat, readMemory, readIo].map((read) => read(child.pid))).toEqual([undefined, undefined, undefined]);
});

test.for([
  ['pipe_read', 'S', 'pipeRead'],
  ['anon_pipe_write', 'S', 'pipeWrite'],
  ['futex_wait_queue', 'S', 'lock'],
  ['do_epoll_wait', 'S', 'network'],
  ['pipe_wait', 'S', 'unknown'],
  ['0', 'S', 'unknown'],
  ['0', 'D', 'disk'],
  ['0', 'R', undefined],
])('asleep in %s with state %s is %s', ([wchan, state, cause]) => {
  expect(classifyBlock(wchan, state)).toBe(cause);
});

test('a core whose counters were reset has no load, rather than a wrong one', () => {
  const meter = new CoreLoadMeter();
  meter.measure('cpu0 100 0 0 100 0 0 0 0\ncpu1 100 0 0 100 0 0 0 0\n');
  expect([...meter.measure('cpu0 175 0 0 125 0 0 0 0\ncpu1 1 0 0 1 0 0 0 0\n')]).toEqual([[0, 0.75]]);
});
