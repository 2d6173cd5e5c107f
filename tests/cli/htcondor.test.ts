// The submit files of docs/clusters.md go through the real condor_submit. The test then plays the execute machine.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const MANUAL = readFileSync(join(ROOT, 'docs/clusters.md'), 'utf8');
const SUBMIT_FILES = new Map([...MANUAL.matchAll(/```ini\n(# (\S+)\n.*?)```/gs)].map(([, text, name]) => [name, text]));
/** A dry run asks no daemon, and this leaves it none to ask. */
const CONFIGURATION = `CONDOR_HOST = 127.0.0.1
COLLECTOR_HOST = 127.0.0.1:1
NETWORK_INTERFACE = 127.0.0.1
NO_DNS = true
DEFAULT_DOMAIN_NAME = localhost
`;
/** As HTCondor does it: the child is traced up to its exec, and is then let go with a SIGSTOP pending. */
const SUSPEND_AT_EXEC = `
import ctypes, os, signal, sys
ptrace, TRACE_ME, DETACH = ctypes.CDLL(None).ptrace, 0, 17
pid = os.fork()
if pid == 0:
    ptrace(TRACE_ME, 0, None, None)
    os.execv(sys.argv[1], sys.argv[1:])
os.waitpid(pid, 0)
os.kill(pid, signal.SIGSTOP)
ptrace(DETACH, pid, None, None)
print(pid, flush=True)
os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
sys.stdin.read()`;

/** Answers with the job's ad, its sandbox, and a way to start a process there. */
async function submit(context, file, folder = file) {
  need(context, 'condor_submit', 'htcondor-utils from conda-forge');
  const [cwd, sandbox] = [place.path(folder), place.path(`${folder}/sandbox`)];
  mkdirSync(join(cwd, 'scansion-home'), { recursive: true });
  const runner = await place.scansion(['token', 'create', folder, '--role', 'runner']).done;
  const text = SUBMIT_FILES.get(file).replace('/opt/node/bin', dirname(process.execPath));
  const files = {
    [file]: text.replace('http://head:7717', place.url),
    'scansion-home/token': runner.stdout,
    'input.dat': 'solved\n',
    solve: '#!/bin/sh\ncat "$1"; exit 7\n',
    configuration: CONFIGURATION,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content, { mode: 0o700 });
  cpSync(join(ROOT, 'dist/scansion-starter.cjs'), join(cwd, 'scansion-starter.cjs'));
  const env = { CONDOR_CONFIG: join(cwd, 'configuration') };
  const dryRun = await place.start('condor_submit', ['-dry-run', 'ad', file], { cwd, env }).done;
  // It warns of each line that it does not know.
  context.expect(dryRun).toMatchObject({ code: 0, stderr: '' });

  const lines = readFileSync(join(cwd, 'ad'), 'utf8').matchAll(/^(\w+)="?(.*?)"?$/gm);
  const ad = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  mkdirSync(sandbox);
  // Older releases give the program this name.
  cpSync(ad.Cmd, join(sandbox, 'condor_exec.exe'));
  for (const name of ad.TransferInput.split(','))
    cpSync(join(cwd, name), join(sandbox, basename(name)), { recursive: true });
  const own = [...ad.Environment.split(' '), `_CONDOR_SCRATCH_DIR=${sandbox}`];
  const start = (words) => place.start('env', ['-i', ...own, ...words], { cwd: sandbox });
  return { ad, sandbox, start, job: ['./condor_exec.exe', ...(ad.Arguments ?? ad.Args).split(' ')] };
}

async function importFrom(sandbox) {
  const { stdout } = await place.scansion(['import', sandbox]).done;
  return place.get(`/jobs/${stdout.match(/job (\w+)/)[1]}`);
}

async function suspended(context, folder) {
  need(context, 'python3');
  const submitted = await submit(context, 'tool.sub', folder);
  const { ad, start, job } = submitted;
  context
    .expect(ad)
    .toMatchObject({ SuspendJobAtExec: 'true', Requirements: context.expect.stringContaining('HasTDP') });
  const parent = start(['python3', '-c', SUSPEND_AT_EXEC, ...job]);
  await parent.says('\n');
  const pid = Number(parent.stdout);
  await context.expect.poll(() => readFileSync(`/proc/${pid}/stat`, 'utf8')).toMatch(/\) T /);
  const tool = [
    'TDP_LASS_ADDRESS=ENV',
    `TDP_AP_PID=${pid}`,
    `./${ad.ToolDaemonCmd}`,
    ...ad.ToolDaemonArguments.split(' '),
  ];
  return { ...submitted, parent, tool };
}

describe.concurrent('HTCondor', () => {
  const ended = { name: 'solve', state: 'failed', exitCode: 7 };

  test('every submit file in the manual is tested', ({ expect }) => {
    expect([...SUBMIT_FILES.keys()]).toEqual(['record.sub', 'live.sub', 'tool.sub']);
  });

  test('the wrapper records in the sandbox', async (context) => {
    const { sandbox, start, job } = await submit(context, 'record.sub');
    context.expect(await start(job).done).toMatchObject({ code: 7, stdout: 'solved\n' });
    context.expect(await importFrom(sandbox)).toMatchObject({ ...ended, labels: { condor: '1.0' } });
  });

  test('the wrapper reports live, with no token in the ad or the log', async (context) => {
    const { ad, start, job } = await submit(context, 'live.sub');
    const { code, stderr } = await start(job).done;
    const [, id] = stderr.match(/\/jobs\/(\w+)$/m);
    context.expect([code, await place.get(`/jobs/${id}`)]).toMatchObject([7, ended]);
    context.expect(JSON.stringify(ad) + stderr).not.toContain(place.read('live.sub/scansion-home/token').trim());
  });

  test('the tool daemon continues a job that is suspended at exec, and ends with it', async (context) => {
    const { sandbox, start, parent, tool } = await suspended(context, 'tool');
    context.expect((await start(tool).done).code).toBe(0);
    await parent.says('solved');
    parent.child.stdin.end();
    context.expect(await importFrom(sandbox)).toMatchObject({ ...ended, attached: true });
  });

  test('a tool daemon with a mistyped flag still continues the job', async (context) => {
    const { start, parent, tool } = await suspended(context, 'mistyped');
    context.expect((await start([...tool, '--nmae']).done).stderr).toContain('unknown option');
    await parent.says('solved');
    parent.child.stdin.end();
  });

  test('a full installation starts no server there', async ({ expect }) => {
    const env = { SCANSION_HOME: place.path('inside'), _CONDOR_SCRATCH_DIR: place.directory };
    expect((await place.job(['true'], { env }).done).code).toBe(0);
    expect((await place.scansion(['open'], { env }).done).stderr).toContain('No server is started inside HTCondor');
    expect(existsSync(place.path('inside/server.log'))).toBe(false);
  });
});
