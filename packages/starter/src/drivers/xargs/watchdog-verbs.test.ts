import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readAllChildren, readSignals, readStat } from '@scansion/procfs';
import { expect, test } from 'vitest';
import { watchdogScript } from '../../process/watchdog-script.ts';
import { WATCHDOG_VERBS } from './watchdog-verbs.ts';

const WATCHDOG_SCRIPT = watchdogScript([WATCHDOG_VERBS]);

// A signal that lands in its read would make xargs drop the rest of its input.
test.for([
  ['open', WATCHDOG_SCRIPT],
  ['closed, as under Yama', WATCHDOG_SCRIPT.replace('/syscall', '/closed')],
])('the watchdog turns an xargs only between reads, with its system call %s', async ([, script], context) => {
  const xargs = spawn('xargs', ['-P', '1', '-I', '{}', 'sh', '-c', 'sleep {}; echo {}']);
  context.onTestFinished(() => void xargs.kill('SIGKILL'));
  let output = '';
  xargs.stdout.on('data', (text) => (output += text));
  await expect.poll(() => readSignals(xargs.pid)?.caught(10)).toBe(true);
  const watchdog = spawn('sh', ['-c', script, 'watchdog', '/nonexistent'], { stdio: ['pipe', 'ignore', 'ignore'] });
  watchdog.stdin.end(`turn:${xargs.pid}:${readStat(xargs.pid).startTicks}:USR1:5:pipe\n`);
  await once(watchdog, 'exit');
  // One at a time, so that it is mostly reading.
  for (let done = 1; done <= 5; done++) {
    xargs.stdin.write('0\n');
    await expect.poll(() => output).toBe('0\n'.repeat(done));
  }
  xargs.stdin.write('0.5\n'.repeat(200));
  await expect.poll(() => readAllChildren(xargs.pid).length, { interval: 20 }).toBe(6);
});
