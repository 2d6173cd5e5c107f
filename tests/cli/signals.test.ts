import { describe, expect, test } from 'vitest';
import { isAlive, stateOf } from '../support/processes.ts';
import { need } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();

/** Prints each signal that it gets, and ends at SIGTERM. Two that come at once would both be printed. */
const LISTENER = `
  for (const name of ['SIGINT', 'SIGHUP', 'SIGUSR1', 'SIGUSR2']) process.on(name, () => console.log('got ' + name));
  process.on('SIGTERM', () => process.exit(3));
  setInterval(() => {}, 1000);
  console.log('ready ' + process.pid + ' tty ' + Boolean(process.stdout.isTTY) + ';')`;

describe('signals', () => {
  test('each reaches the job once, whether sent to the starter or to the group', async () => {
    const job = place.job(['node', '-e', LISTENER], { detached: true });
    await job.says('ready');
    let expected = '';
    for (const [target, name] of [
      [job.pid, 'SIGUSR1'],
      [-job.pid, 'SIGINT'],
      [job.pid, 'SIGUSR2'],
      [job.pid, 'SIGINT'],
      [-job.pid, 'SIGHUP'],
      [job.pid, 'SIGUSR1'],
    ]) {
      process.kill(target, name);
      expected += `got ${name}\n`;
      await job.says(expected);
    }
    process.kill(job.pid, 'SIGTERM');
    const { code, stdout, stderr } = await job.done;
    expect([code, stdout.replace(/^ready.*\n/, ''), stderr]).toEqual([3, expected, '']);
  });

  test('a job that dies of Ctrl-C stops the loop that ran it', async () => {
    const job = place.job(['sh', '-c', 'echo ready; exec sleep 100'], { detached: true });
    await job.says('ready');
    process.kill(-job.pid, 'SIGINT');
    expect((await job.done).signal).toBe('SIGINT');
    expect((await job.show()).exitCode).toBe(130);
  });

  test('under nohup, a hangup ends neither the job nor the starter', async () => {
    const script = `nohup $S run --quiet -- sh -c 'kill -HUP $$ $PPID; sleep 0.2; echo lived'; echo $?`;
    expect((await place.bash(script).done).stdout).toBe('lived\n0\n');
  });

  test('in a terminal: the job has it, and gets Ctrl-C once, Ctrl-Z and fg', async (context) => {
    need(context, 'script', 'bsdutils');
    const terminal = place.start('script', ['-qec', "PS1='prompt> ' bash --norc -i", '/dev/null'], {
      env: { LISTENER, HISTFILE: '' },
    });
    const type = (keys) => terminal.child.stdin.write(keys);
    await terminal.says('prompt> ');
    type('$S run --quiet -- node -e "$LISTENER"\n');
    await terminal.says('tty true;');
    const pid = Number(terminal.stdout.match(/ready (\d+)/)[1]);
    type('\x03');
    await terminal.says('got SIGINT');
    type('\x1a');
    await terminal.says('Stopped');
    await expect.poll(() => stateOf(pid)).toBe('T');
    type('fg; exit $?\n');
    await expect.poll(() => stateOf(pid)).not.toBe('T');
    process.kill(pid, 'SIGTERM');
    const { code, stdout } = await terminal.done;
    expect([code, stdout.match(/got SIGINT/g).length]).toEqual([3, 1]);
  });
});

describe('control', () => {
  async function startTree(script, count) {
    const job = place.job(['sh', '-c', script]);
    await expect.poll(async () => (await job.show()).processes?.length).toBe(count);
    return { job, pids: (await job.show()).processes.map(({ pid }) => pid) };
  }

  test('cancel ends a script, a daemon and a child that ignores TERM, and nothing else in their group', async () => {
    const bystander = place.start('sleep', ['100']);
    const { job, pids } = await startTree(
      `(setsid sleep 100 &); (trap '' TERM; exec sleep 100) & sleep 100; echo on`,
      4,
    );
    expect((await place.scansion(['cancel', job.name]).done).stdout).toContain('cancelled');
    expect(await job.done).toMatchObject({ code: 143, stdout: '' });
    expect(pids.filter(isAlive)).toEqual([]);
    expect(isAlive(bystander.pid)).toBe(true);
  });

  test('pause stops every process, continue wakes them, and a paused job can be ended', async () => {
    const { job, pids } = await startTree('sleep 100 & sleep 100; wait', 3);
    const states = () => pids.map(stateOf).join('');
    await place.post(`/jobs/${job.name}/pause`);
    await expect.poll(states).toBe('TTT');
    await expect.poll(async () => (await job.show()).paused).toBe(true);
    await place.post(`/jobs/${job.name}/continue`);
    await expect.poll(states).toBe('SSS');
    await place.post(`/jobs/${job.name}/pause`);
    await place.scansion(['cancel', job.name]).done;
    expect(await job.show()).toMatchObject({ state: 'cancelled', paused: false, exitCode: 143 });
  });

  test('a job outlives a killed starter, and is recorded as lost', async () => {
    const { job, pids } = await startTree('exec sleep 100', 1);
    job.child.kill('SIGKILL');
    await expect.poll(async () => (await job.show()).state).toBe('lost');
    expect(isAlive(pids[0])).toBe(true);
    process.kill(pids[0]);
    expect(await place.scansion(['wait', job.name]).done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('lost'),
    });
  });
});
