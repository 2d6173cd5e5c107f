// `run --tool`: whatever a tool does, the job runs on.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { isAlive, stateOf } from '../support/processes.ts';
import { need } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const ECHO = ['sh', '-c', 'echo ran; exit 3'];
const WAITING = ['sh', '-c', 'echo $$; read line'];
const jobWith = (tools, argv, options) =>
  place.job(argv, { flags: tools.flatMap((tool) => ['--tool', tool]), ...options });

/** A tool that runs this JavaScript once it has sent `init`. */
function scripted(body) {
  const name = `${place.newName()}.mjs`;
  writeFileSync(place.path(name), `import { ask, fs, link, pid } from './client.mjs';\n${body}`);
  return `node ${name}`;
}

beforeAll(() => {
  const client = `
    import { connect } from 'node:net';
    import { createInterface } from 'node:readline';
    export * as fs from 'node:fs';
    export const link = connect(process.env.SCANSION_TDP);
    const answers = createInterface({ input: link })[Symbol.asyncIterator]();
    export async function ask(op, fields) {
      link.write(JSON.stringify({ id: 1, op, ...fields }) + '\\n');
      return JSON.parse((await answers.next()).value);
    }
    await ask('init', { tool: 'test' });
    export const { value: pid } = await ask('get', { name: 'pid' });`;
  writeFileSync(place.path('client.mjs'), client);
});

function needTracing(context) {
  need(context, 'strace');
  const scope = '/proc/sys/kernel/yama/ptrace_scope';
  if (process.getuid() !== 0 && existsSync(scope) && Number(readFileSync(scope)) > 0) context.skip('Yama forbids it');
}

test('strace sees the job from its execve on', async (context) => {
  needTracing(context);
  const job = jobWith(['strace -q -f -o "the trace.txt" -p {pid}'], ECHO);
  context.expect(await job.done).toMatchObject({ code: 3, stdout: 'ran\n', stderr: '' });
  context.expect(place.read('the trace.txt')).toMatch(/execve\(.*"echo ran; exit 3".*exited with 3/s);
});

test('the job runs on when its tracer is killed', async (context) => {
  needTracing(context);
  const job = jobWith(['strace -q -o /dev/null -p {pid}'], WAITING);
  await job.says('\n');
  const status = readFileSync(`/proc/${Number(job.stdout)}/status`, 'utf8');
  const tracer = Number(status.match(/TracerPid:\s*(\d+)/)[1]);
  context.expect(tracer).toBeGreaterThan(0);
  process.kill(tracer, 'SIGKILL');
  await context.expect.poll(() => job.stderr).toContain('was killed by signal 9');
  job.child.stdin.end('\n');
  context.expect((await job.done).code).toBe(0);
});

test('the tool in the docs publishes its metric', async (context) => {
  const { expect } = context;
  need(context, 'python3');
  const path = join(ROOT, 'examples/tools/open-files.py');
  expect(readFileSync(join(ROOT, 'docs/tdp.md'), 'utf8')).toContain(`\`\`\`python\n${readFileSync(path)}\`\`\``);
  const job = jobWith([`python3 '${path}'`], ['sh', '-c', 'exec 3</dev/null 4</; echo $$; read line']);
  await job.says('\n');
  const { length } = readdirSync(`/proc/${Number(job.stdout)}/fd`);
  await expect.poll(() => place.series(job.name, 'files.open')).toContain(length);
  job.child.stdin.end('\n');
  expect(await job.done).toMatchObject({ code: 0, stderr: '' });
});

test("the job waits for every tool, and their streams, time and CPU are not the job's", async ({ expect }) => {
  const slow = scripted(`
    const { execSync } = await import('node:child_process');
    execSync('(timeout 0.5 sh -c "while :; do :; done" &) | cat');
    console.log('began:', fs.existsSync('began'), 'input:', fs.readFileSync(0).length, process.env.SCANSION_TOKEN);
    await ask('ready');
    const { value } = await ask('get', { name: 'exitCode' });
    link.end(JSON.stringify({ op: 'sample', values: [{ metric: 'last.word', value }] }));`);
  const quick = scripted("await ask('continue'); link.end();");
  const job = jobWith([quick, slow], ['sh', '-c', ': >began; cat; exit 3'], { env: { SCANSION_TOKEN: place.token } });
  job.child.stdin.end('mine');
  expect(await job.done).toMatchObject({ code: 3, stdout: 'mine', stderr: 'began: false input: 0 undefined\n' });
  expect(await place.series(job.name, 'last.word')).toEqual([3]);
  expect((await job.show()).totals.cpuSeconds).toBeLessThan(0.1);
});

test.concurrent.for([
  ['is missing', () => 'no-such-tool', /no-such-tool: command not found/],
  ['fails at once', () => 'false', /exited with status 1 before it was ready/],
  ['stops the job itself, and fails', () => "sh -c 'kill -STOP {pid}; exit 9'", /exited with status 9/],
  [
    'pauses the job and crashes',
    () => scripted("await ask('pause'); process.kill(process.pid, 9);"),
    /signal 9 before/,
  ],
  ['crashes once ready', () => scripted("await ask('pause'); await ask('ready'); process.exit(4);"), /status 4\. The/],
  ['pauses the job and is never ready', () => scripted("await ask('pause', { pid });"), /not ready within 5 s/],
])('a tool that %s is reported, and the job runs', async ([, tool, message], { expect }) => {
  const job = jobWith([tool()], WAITING);
  await job.says('\n');
  await expect.poll(() => job.stderr).toMatch(message);
  job.child.stdin.end('\n');
  expect((await job.done).code).toBe(0);
  const event = { kind: 'tool-failed', text: expect.stringMatching(message) };
  expect(await job.show()).toMatchObject({ state: 'succeeded', events: [event] });
});

test.concurrent('a tool that stays, and ignores SIGTERM, is killed with its children', async ({ expect }) => {
  const job = jobWith([`sh -c 'trap "" TERM; sleep 100 & echo $$ $! >stayers; wait' {pid}`], ECHO);
  expect(await job.done).toMatchObject({ code: 3, stdout: 'ran\n', stderr: '' });
  expect(place.read('stayers').split(' ').map(Number).filter(isAlive)).toEqual([]);
});

test.for(['SIGINT', 'SIGKILL'])(
  '%s while the job waits for a tool leaves nothing behind',
  async (signal, { expect }) => {
    const job = jobWith([scripted("await ask('pause'); console.log(process.pid); setInterval(() => {}, 1000);")], ECHO);
    await expect.poll(() => job.stderr).toContain('\n');
    const tool = Number(job.stderr);
    job.child.kill(signal);
    expect(await job.done).toMatchObject({ signal, stdout: signal === 'SIGINT' ? '' : 'ran\n' });
    await expect.poll(() => isAlive(tool)).toBe(false);
  },
);

test("a tool's death does not undo a person's pause", async ({ expect }) => {
  const job = jobWith(
    [
      scripted(
        "await ask('continue'); await ask('get', { name: 'processes' }); await ask('pause'); console.log(process.pid);",
      ),
    ],
    ['sleep', '100'],
  );
  await expect.poll(job.show).toMatchObject({ paused: true, processes: [{}] });
  await expect.poll(() => job.stderr).toContain('\n');
  await place.post(`/jobs/${job.name}/pause`);
  process.kill(Number(job.stderr), 'SIGKILL');
  await expect.poll(job.show).toMatchObject({ events: [{ kind: 'tool-failed' }] });
  const { paused, processes } = await job.show();
  expect([paused, stateOf(processes[0].pid)]).toEqual([true, 'T']);
});

test('a command that cannot be split is refused before the job begins', async ({ expect }) => {
  expect(await jobWith(["strace 'x"], ECHO).done).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('inside quotes'),
  });
  expect(await jobWith([' '], ECHO).done).toMatchObject({ code: 1, stdout: '' });
});
