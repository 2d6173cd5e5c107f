// `scansion attach`, on processes that it did not start.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { release } from 'node:os';
import { expect, test } from 'vitest';
import { isAlive, stateOf } from '../support/processes.ts';
import { need } from '../support/programs.ts';
import { emptyPlace, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const keepsStatus = release().localeCompare('6.15', 'en', { numeric: true }) >= 0;
const pidsOf = (job) => job.processes.map(({ pid }) => pid);

async function attach(args, options) {
  const name = place.newName();
  const run = place.scansion(['attach', '--name', name, ...args.map(String)], options);
  const show = () => place.get(`/jobs/${name}`);
  await expect.poll(show).toMatchObject({ attached: true });
  return Object.assign(run, { name, show, ask: (what) => place.post(`/jobs/${name}/${what}`) });
}

/** Runs a script that prints a pid, and gives that pid. The process is ended with the test. */
async function pidFrom(context, script) {
  const shell = place.bash(script);
  await shell.says('\n');
  const pid = Number(shell.stdout);
  context.onTestFinished(() => void (isAlive(pid) && process.kill(pid, 'SIGKILL')));
  return { shell, pid };
}

test("the job has the process's own name, command and directory, and ends with its status", async () => {
  const target = place.start('sh', ['-c', 'read line; exit 7'], { cwd: '/usr' });
  const run = place.scansion(['attach', String(target.pid)]);
  const show = () => place.get('/jobs/sh');
  await expect.poll(show).toMatchObject({ command: ['sh', '-c', 'read line; exit 7'], directory: '/usr' });
  target.child.stdin.end('\n');
  expect(await run.done).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('watch job') });
  expect(keepsStatus ? [7] : [7, null]).toContain((await show()).exitCode);
  if (keepsStatus) expect((await place.scansion(['wait', 'sh']).done).code).toBe(7);
});

test('the status is read from a process that its parent never collects', async (context) => {
  const { pid } = await pidFrom(context, 'sleep 100 & echo $!; exec sleep 100');
  const job = await attach([pid]);
  process.kill(pid, 'SIGTERM');
  expect((await job.done).stderr).toContain('ended with status 143');
  expect(await job.show()).toMatchObject({ state: 'failed', exitCode: 143 });
});

test('on a kernel with no pidfd, the end is seen though the status is not', async (context) => {
  need(context, 'strace');
  const target = place.start('sh', ['-c', 'read line; exit 7']);
  const oldKernel = ['-o', '/dev/null', '-e', 'trace=pidfd_open', '-e', 'inject=pidfd_open:error=ENOSYS'];
  const run = place.start('strace', [...oldKernel, place.command, 'attach', String(target.pid), '--name', 'old']);
  await expect.poll(() => place.get('/jobs/old')).toMatchObject({ attached: true });
  // Held still, the watcher cannot catch the zombie before we collect it.
  const watcher = Number(readFileSync(`/proc/${run.pid}/task/${run.pid}/children`, 'utf8'));
  process.kill(watcher, 'SIGSTOP');
  target.child.stdin.end('\n');
  await target.done;
  process.kill(watcher, 'SIGCONT');
  expect(await run.done).toMatchObject({ code: 0, stderr: expect.stringContaining('Only its parent knows') });
  expect(await place.get('/jobs/old')).toMatchObject({
    exitCode: null,
    headline: { text: expect.stringContaining('only its parent') },
  });
});

test.for(['SIGINT', 'SIGTERM', 'SIGHUP', 'cancel', 'SIGKILL'])('after %s, a paused job runs on', async (how) => {
  const target = place.start('sleep', ['100']);
  const job = await attach([target.pid]);
  await job.ask('pause');
  await expect.poll(() => stateOf(target.pid)).toBe('T');
  if (how === 'cancel') expect((await place.scansion(['cancel', job.name]).done).stdout).toContain('left running');
  else job.child.kill(how);
  const { code } = await job.done;
  await expect.poll(() => stateOf(target.pid)).toBe('S');
  if (how === 'SIGKILL') return;
  expect(code).toBe(0);
  expect(await job.show()).toMatchObject({
    exitCode: null,
    headline: { text: expect.stringContaining('left running') },
  });
});

test('a descendant that loses its parent is still measured and paused', async (context) => {
  const { shell, pid } = await pidFrom(context, "sh -c 'sleep 100 & echo $!; read line'; read line");
  const job = await attach([shell.pid]);
  await expect.poll(async () => pidsOf(await job.show()).length).toBe(3);
  shell.child.stdin.write('\n');
  await expect.poll(async () => pidsOf(await job.show()).sort()).toEqual([shell.pid, pid].sort());
  await job.ask('pause');
  await expect.poll(() => stateOf(pid)).toBe('T');
  await job.ask('cancel');
  await expect.poll(() => stateOf(pid)).toBe('S');
});

test('a running xargs is tuned', async (context) => {
  need(context, 'xargs', 'findutils');
  writeFileSync(place.path('naps'), '0.1\n'.repeat(2000));
  const xargs = place.start('xargs', ['-a', 'naps', '-P', '2', '-n', '1', 'sleep']);
  context.onTestFinished(() => void xargs.child.kill());
  const job = await attach([xargs.pid]);
  await expect.poll(async () => (await job.show()).knobs[0]).toMatchObject({ name: 'workers', value: 2 });
  await place.scansion(['tune', job.name, 'workers=5']).done;
  const tasks = () => readFileSync(`/proc/${xargs.pid}/task/${xargs.pid}/children`, 'utf8').trim().split(' ');
  await expect.poll(tasks).toHaveLength(5);
});

test('a stopped process is continued only when TDP_AP_PID names it', async () => {
  const target = place.start('sh', ['-c', 'kill -STOP $$; echo began']);
  await expect.poll(() => stateOf(target.pid)).toBe('T');
  const env = { TDP_AP_PID: String(target.pid) };
  const plain = await attach([target.pid], { env });
  plain.child.kill('SIGINT');
  await plain.done;
  expect(stateOf(target.pid)).toBe('T');
  expect((await (await attach([], { env })).done).code).toBe(0);
  expect(await target.done).toMatchObject({ code: 0, stdout: 'began\n' });
});

test('a process that TDP_AP_PID names is continued even if it cannot be watched', async () => {
  const target = place.start('sh', ['-c', 'kill -STOP $$']);
  await expect.poll(() => stateOf(target.pid)).toBe('T');
  const env = { TDP_AP_PID: String(target.pid), SCANSION_URL: 'ftp://' };
  expect((await place.scansion(['attach'], { env }).done).code).toBe(1);
  expect((await target.done).code).toBe(0);
});

test('what cannot be watched gets a message, and no record', async (context) => {
  const before = (await place.get('/jobs')).jobs.length;
  const gone = place.start('true', []);
  await gone.done;
  const { pid: zombie } = await pidFrom(context, 'sleep 100 & echo $!; exec sleep 100');
  // While its parent is still a shell, that would collect it.
  const parent = readFileSync(`/proc/${zombie}/stat`, 'utf8').split(' ')[3];
  await expect.poll(() => readFileSync(`/proc/${parent}/stat`, 'utf8')).toContain('(sleep)');
  await expect.poll(() => readFileSync(`/proc/${zombie}/stat`, 'utf8')).toContain('(sleep)');
  process.kill(zombie);
  await expect.poll(() => stateOf(zombie)).toBe('Z');
  const thread = readdirSync('/proc/self/task').find((id) => Number(id) !== process.pid);
  const seesKernel = existsSync('/proc/2/comm') && readFileSync('/proc/2/comm', 'utf8') === 'kthreadd\n';
  const cases = [
    [[gone.pid], /There is no process/],
    [[zombie], /already ended/],
    [[thread], new RegExp(`a thread of process ${process.pid}`)],
    ...(seesKernel ? [[[2], /kernel thread/]] : []),
    ...['0', '-5', '12abc', '1.5', '99999999999', ''].map((junk) => [[junk], /whole number from 1 up/]),
    [[], /Give the pid/],
    [[], /TDP_AP_PID is "x"/, { TDP_AP_PID: 'x' }],
  ];
  for (const [args, message, env] of cases) {
    const { code, stderr } = await place.scansion(['attach', ...args.map(String)], { env }).done;
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  }
  expect((await place.get('/jobs')).jobs).toHaveLength(before);
});

test("a plain user is refused another's process, and root may watch any", async (context) => {
  if (process.getuid() !== 0) context.skip('Only root can start processes as two users');
  const roots = place.start('sleep', ['100']);
  const plain = place.asPlainUser(`"$S" attach ${roots.pid}; echo "status $?"; read line`);
  await plain.says('status 1');
  await expect.poll(() => plain.stderr).toContain('belongs to another user, root');
  expect(await (await attach([plain.pid])).show()).toMatchObject({ user: 'nobody' });
});

test('attached to its own shell, it counts neither itself nor the server', async (context) => {
  const own = emptyPlace(context);
  const shell = own.bash('"$S" serve --port 0 & read line; "$S" attach $$ --name shell; echo "status $?"');
  await shell.says('http://');
  shell.child.stdin.write('\n');
  const show = () => own.get('/jobs/shell');
  await expect.poll(show).toMatchObject({ processes: [{ pid: shell.pid }], programs: [{ program: 'bash' }] });
  await own.post('/jobs/shell/pause');
  await expect.poll(show).toMatchObject({ paused: true });
  await own.post('/jobs/shell/cancel');
  await shell.says('status 0');
});
