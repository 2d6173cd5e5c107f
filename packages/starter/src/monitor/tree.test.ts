import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readDescriptors, readIo, readStat, signalProcess } from '@scansion/procfs';
import { expect, onTestFinished, test } from 'vitest';
import { ProcessTree } from './tree.ts';

/** A shell that runs each line that it is told. */
function watchShell() {
  const shell = spawn('bash', [], { stdio: ['pipe', 'pipe', 'ignore'] });
  const tree = new ProcessTree(() => false);
  const sweep = () => tree.sweep([shell.pid], 1).processes;
  onTestFinished(() => {
    for (const { stat } of sweep()) signalProcess(stat, 'SIGKILL');
  });
  const tell = (line: string) => shell.stdin.write(`${line}\necho\n`) && once(shell.stdout, 'data');
  const asleep = async (count: number) => {
    await expect.poll(() => sweep().map(({ restedSweeps }) => restedSweeps > 0)).toEqual(Array(count).fill(true));
    return sweep();
  };
  return { pid: shell.pid, sweep, tell, asleep };
}

test('a sleeper is not read again, and all that it does on waking is in the very next sweep', async () => {
  const { pid, sweep, tell, asleep } = watchShell();
  await tell('sleep 100 &');
  const [shell, child] = await asleep(2);
  const { stat, memory } = shell;
  expect(sweep()[0].stat).toBe(stat);
  expect([shell.shares, child.shares]).toEqual([{ [shell.threads.all[0].block.cause]: 1 }, { timer: 1 }]);

  await tell('printf -v big %20000000s; sleep 100 &');
  expect(sweep()).toHaveLength(3);
  expect(shell.memory.privateBytes - memory.privateBytes).toBeGreaterThan(15e6);
  await asleep(3);
  expect(shell.own).toMatchObject({ cpuSeconds: readStat(pid).cpuSeconds, readBytes: readIo(pid).readBytes });
});

test('a sleeper that is stopped, orphaned or killed is seen to be', async () => {
  const { sweep, tell, asleep } = watchShell();
  await tell('(sleep 100; :) &');
  const [, parent, child] = await asleep(3);
  signalProcess(child.stat, 'SIGSTOP');
  await expect.poll(() => sweep() && child.shares).toEqual({ stopped: 1 });
  signalProcess(parent.stat, 'SIGKILL');
  await tell('wait');
  expect(sweep()).toContain(child);
  expect([child.parent, child.stat.parentPid]).toEqual([undefined, readStat(child.stat.pid).parentPid]);
  signalProcess(child.stat, 'SIGKILL');
  await expect.poll(() => sweep().filter(({ hasExited }) => !hasExited)).toHaveLength(1);
});

test('files are kept open only while their process keeps running', async () => {
  const { pid, sweep, tell, asleep } = watchShell();
  const kept = () => [...readDescriptors(process.pid).values()].filter((path) => path.startsWith(`/proc/${pid}/`));
  const work = async () => {
    for (let round = 0; round < 4; round++) await tell(':').then(sweep);
    expect(kept()).toContain(`/proc/${pid}/stat`);
  };
  await work();
  await asleep(1);
  expect(kept()).toEqual([]);
  await work();
  signalProcess(readStat(pid), 'SIGKILL');
  await expect.poll(() => sweep()).toEqual([]);
  expect(kept()).toEqual([]);
});
