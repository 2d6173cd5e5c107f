import { existsSync, lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { findCgroupsOutwards, readQuotaCores } from '@scansion/procfs';
import { describe, expect, test } from 'vitest';
import { agentRig, CPUS, TOKEN, untilExists } from '../support/agent-rig.ts';
import { isAlive } from '../support/processes.ts';
import { emptyPlace, MiB } from '../support/vitest.ts';

const LAUNCHES = 'home/agents/lab%2F1/launches';
const CPU = String(CPUS.at(-1));

describe('joining', () => {
  test('offers what was asked, comes back after a cut, and says goodbye', async (context) => {
    const rig = await agentRig(context);
    const agent = await rig.joinAgent(['--cpus', CPU, '--memory', '1.5G', '--label', 'gpu=yes']);
    expect(agent.stderr).toContain(`as "lab/1", with 1 core (CPU ${CPU}) and 1.5 GiB of memory`);
    const facts = { machine: hostname(), cores: 1, cpus: CPU, memoryBytes: 1536 * MiB, labels: { gpu: 'yes' } };
    expect(rig.joins[0]).toMatchObject({ facts, report: { counts: { samples: 1, sent: 1 } } });
    expect(await rig.socket.emitWithAck('ready')).toEqual({ ok: true });
    expect(await rig.startAgent().done).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });

    rig.socket.conn.close(true);
    await expect.poll(() => agent.stderr).toMatch(/Lost the server.*Back in touch/s);
    expect(rig.joins[1].agent).toBe(rig.joins[0].agent);
    agent.child.kill('SIGINT');
    expect((await agent.done).code).toBe(0);
    expect(rig.hasLeft).toBe(true);
  });

  test('ends with the reason when the server will not have it', async (context) => {
    const rig = await agentRig(context);
    const unknown = await rig.startAgent([], { SCANSION_TOKEN: 'wrong' }).done;
    expect(unknown).toMatchObject({ code: 1, stderr: 'scansion: Refused as unauthorized.\n' });
    rig.joinReply = { ok: false, error: { code: 'conflict', message: 'The name is taken.' } };
    expect(await rig.startAgent().done).toMatchObject({ code: 1, stderr: 'scansion: The name is taken.\n' });
  });

  test.for([
    [['--cpus', '1-0'], 'no list of CPUs'],
    [['--cpus', '4095'], 'names 4095, which this agent cannot use'],
    [['--cores', '99999'], 'at most 4096'],
    [['--memory', '1M'], 'reads as 1 MiB'],
  ])('refuses %j before it starts a server', async ([flags, message], context) => {
    const place = emptyPlace(context);
    const result = await place.scansion(['agent', ...flags]).done;
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(existsSync(place.path('home/server.json'))).toBe(false);
  });
});

describe('launching', () => {
  test("runs a job as ordered, on the agent's CPUs and without its token", async (context) => {
    const rig = await agentRig(context);
    await rig.joinAgent(['--cpus', CPU]);
    const script =
      'grep Cpus_allowed_list /proc/self/status; readlink /proc/self/fd/0; pwd; env; echo oops >&2; exit 3';
    const job = await rig.run(['sh', '-c', script], {
      directory: { path: '/usr' },
      labels: { a: 'b' },
    });
    expect(job).toMatchObject({ exitCode: 3, message: '', end: { exitCode: 3 } });
    expect(job.identity).toMatchObject({ job: 'job1', name: 'sent', host: 'lab/1', labels: { a: 'b' } });
    expect(job.output).toMatch(new RegExp(`^Cpus_allowed_list:\\s${CPU}\n/dev/null\n/usr\n.*oops\n$`, 's'));
    expect(job.output).not.toMatch(new RegExp(`${TOKEN}|SCANSION_LAUNCH`));
    await expect.poll(() => readdirSync(rig.place.path(LAUNCHES))).toEqual(['s1.claim']);
  });

  test('says why a job could not start, and never starts it elsewhere', async (context) => {
    const rig = await agentRig(context);
    await rig.joinAgent();
    const [missing, homeless, atHome] = await Promise.all([
      rig.run(['no-such-program']),
      rig.run(['pwd'], { directory: { path: '/no/such' } }),
      rig.run(['pwd'], { directory: { path: '~/home' } }),
    ]);
    expect(missing).toMatchObject({ exitCode: 127, message: expect.stringMatching(/^no-such-program: command not/) });
    expect(homeless).toMatchObject({ exitCode: 126, message: expect.stringContaining('/no/such on lab/1: no such') });
    expect(atHome).toMatchObject({ exitCode: 0, output: `${rig.place.home}\n` });
  });

  test("says which directories it can enter, and how large a command's inputs are", async (context) => {
    const rig = await agentRig(context);
    await rig.joinAgent();
    writeFileSync(rig.place.path('in.dat'), 'x'.repeat(1234));
    const { problems } = await rig.socket.emitWithAck('directories', ['/usr', '~', '/no/such', '~/in.dat']);
    expect(problems).toEqual([null, null, 'no such file or directory', 'not a directory']);
    const sizeIn = async (directory) =>
      (await rig.socket.emitWithAck('inputs', { command: ['sort', 'in.dat'], directory })).inputs?.bytes;
    expect(await Promise.all([null, rig.place.directory, '/usr'].map(sizeIn))).toEqual([1234, 1234, undefined]);
  });

  test("keeps a job's secret neither in its order nor in its log", async (context) => {
    const rig = await agentRig(context);
    const agent = await rig.joinAgent();
    const script = `echo "$0"; cat ${LAUNCHES}/s1.order`;
    const [word, order] = (await rig.run(['sh', '-c', script, '--password=sesame'])).output.split('\n');
    expect(word).toBe('--password=sesame');
    expect([order, agent.stderr]).toEqual([
      expect.stringContaining('--password=***'),
      expect.not.stringContaining('sesame'),
    ]);
  });

  test('a job outlives its agent, and no repeated order runs it again', async (context) => {
    const rig = await agentRig(context);
    const { place } = rig;
    const restart = async (agent) => {
      agent.child.kill('SIGKILL');
      await agent.exited;
      return rig.joinAgent();
    };
    let agent = await rig.joinAgent();
    const order = rig.order(['sh', '-c', `echo ran >> runs; ${untilExists(place, 'go')}; exit 4`]);
    await Promise.all([rig.launch(order), rig.launch(order)]);
    agent = await restart(agent);
    await rig.launch(order);
    rig.answersEnds = false;
    writeFileSync(place.path('go'), '');
    expect((await rig.endOf(order)).end).toMatchObject({ exitCode: 4 });

    [rig.ends, rig.answersEnds] = [[], true];
    agent = await restart(agent);
    await rig.endOf(order);
    await expect.poll(() => readdirSync(place.path(LAUNCHES))).toEqual(['s1.claim']);
    await rig.launch(order);
    expect(agent.stderr).not.toContain('starts');
    expect(place.read('runs')).toBe('ran\n');
  });

  test('an order that was saved and never claimed runs once, however many starters go for it', async (context) => {
    const rig = await agentRig(context);
    const { place } = rig;
    const first = await rig.joinAgent();
    first.child.kill('SIGKILL');
    await first.exited;
    const order = rig.order(['sh', '-c', 'echo ran >> runs']);
    const record = { order, host: 'lab/1', cpus: CPUS, cgroups: [] };
    writeFileSync(place.path(`${LAUNCHES}/s1.order`), JSON.stringify(record));

    await rig.joinAgent();
    expect(lstatSync(place.path(`${LAUNCHES}/s1.claim`), { throwIfNoEntry: false })).toBeUndefined();
    const env = { ...rig.env, SCANSION_LAUNCH: place.path(`${LAUNCHES}/s1`) };
    const rivals = [1, 2].map(() => place.scansion(['launch'], { env }).done);
    await Promise.all([rig.launch(order), ...rivals]);
    expect((await rig.endOf(order)).end).toMatchObject({ exitCode: 0 });
    expect(place.read('runs')).toBe('ran\n');
  });

  test("delivers a dead starter's spool before it tells of the end", async (context) => {
    const rig = await agentRig(context);
    const agent = await rig.joinAgent();
    rig.hearsStarters = false;
    const order = rig.order(['sh', '-c', 'echo kept; exit 5']);
    await rig.launch(order);
    await expect.poll(() => agent.stderr).toContain('ended with status 5');
    rig.hearsStarters = true;
    expect(await rig.endOf(order)).toMatchObject({ output: 'kept\n', end: { exitCode: 5 } });

    const killed = await rig.run(['sh', '-c', 'kill -9 $PPID']);
    expect(killed).toMatchObject({ exitCode: 137, end: { exitCode: null } });
  });
});

describe('limits', () => {
  /** `tail` keeps a line whole, and this one has no end. */
  const HOG = 'head -c 200000000 /dev/zero | tail -n 1 > /dev/null';
  const limited = { limits: { cores: null, memoryBytes: 32 * MiB } };

  async function enforcingRig(context, resource) {
    const rig = await agentRig(context);
    await rig.joinAgent();
    if (!rig.joins[0].facts.enforces[resource]) context.skip(`No cgroup for ${resource} can be made here.`);
    return rig;
  }

  test('a plain user is told what is enforced, and the kernel agrees', async (context) => {
    const rig = await agentRig(context);
    await rig.place.serve();
    const agent = rig.place.asPlainUser('exec "$S" agent', rig.env);
    await expect.poll(() => agent.stderr).toContain('enforced');
    const { end } = await rig.run(['sh', '-c', HOG], limited);
    expect(end.exitCode).toBe(rig.joins[0].facts.enforces.memory ? 137 : 0);
  });

  test('a death for lack of memory is told from a kill -9, and from a job that got over it', async (context) => {
    const rig = await enforcingRig(context, 'memory');
    const [starved, killed, survived] = await Promise.all(
      [`${HOG} || exit 2`, 'kill -9 $$', `${HOG}; true`].map((script) => rig.run(['sh', '-c', script], limited)),
    );
    expect(starved.end).toEqual({ exitCode: 2, cancelled: false, outOfMemory: true });
    expect(killed.end).toEqual({ exitCode: 137, cancelled: false });
    expect(survived.end).toEqual({ exitCode: 0, cancelled: false });
  });

  test('a plain run in a shared cgroup needs both the count and a SIGKILL', async (context) => {
    const rig = await enforcingRig(context, 'memory');
    const scripts = { starved: HOG, killed: 'kill -9 $$', failed: `${HOG}; exit 1` };
    const runs = Object.entries(scripts).map(([name, script]) => `"$S" run --name ${name} -- sh -c '${script}'`);
    const line = `export SCANSION_TOKEN=${TOKEN}; ${runs.join('; ')}; true`;
    await rig.run(['sh', '-c', line], { limits: { cores: null, memoryBytes: 160 * MiB } });
    const ends = [...rig.starters.values()].map(({ identity, frames }) => [
      identity.name,
      frames.at(-1).end.outOfMemory,
    ]);
    expect(Object.fromEntries(ends)).toEqual({ starved: true });
  });

  test('the job is in a cgroup with its quota, its starter is not, and the cgroup is removed', async (context) => {
    const rig = await enforcingRig(context, 'cores');
    const script = `echo $$ $PPID > pids.new; mv pids.new pids; ${untilExists(rig.place, 'go')}`;
    const order = rig.order(['sh', '-c', script], { limits: { cores: 1, memoryBytes: 64 * MiB } });
    await rig.launch(order);
    await expect.poll(() => existsSync(rig.place.path('pids'))).toBe(true);
    const [job, starter] = readFileSync(rig.place.path('pids'), 'utf8').split(' ').map(Number);
    const [cgroup] = findCgroupsOutwards(job, 'cpu');
    expect(readQuotaCores([cgroup])).toBeLessThanOrEqual(1);
    expect(findCgroupsOutwards(starter, 'cpu')).not.toContain(cgroup);
    writeFileSync(rig.place.path('go'), '');
    await rig.endOf(order);
    expect([isAlive(starter), existsSync(cgroup)]).toEqual([false, false]);
  });
});
