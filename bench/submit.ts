// What submitting costs, on a real agent: the wait for one job's start, the command's CPU, and a loop of short jobs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { formatSeconds, type Host, type JobSummary } from '@scansion/protocol';
import { type Rig, SCANSION, withServer } from './rig.ts';
import { median } from './statistics.ts';

const ROUNDS = 10;
const SETTLE_SECONDS = 60;
const LOOP_JOBS = 40;
const LOOK_MS = 250;
const SHORT_JOB = ['awk', 'BEGIN { for (i = 0; i < 5e6; i++) sum += i % 7 }'];

async function untilIdle(rig: Rig): Promise<void> {
  for (let waited = 0; waited < SETTLE_SECONDS; waited += 0.25) {
    const [host] = (await rig.get<{ hosts: Host[] }>('/hosts')).hosts;
    if (host?.state === 'idle' && host.benchmarks.results.length > 0 && host.benchmarks.due.length === 0) return;
    await delay(250);
  }
  throw new Error('The agent did not find this machine idle. Stop its other work.');
}

function withAgent<Result>(measure: (rig: Rig) => Promise<Result>): Promise<Result> {
  return withServer(async (rig) => {
    const agent = spawn(process.execPath, [...SCANSION.slice(1), 'agent'], { env: rig.environment, stdio: 'ignore' });
    try {
      return await measure(rig);
    } finally {
      agent.kill();
      await once(agent, 'exit');
    }
  });
}

export function measureStarts() {
  return withAgent(async (rig) => {
    const stamp = join(rig.directory, 'stamp');
    const job = ['--', 'sh', '-c', 'date +%s%3N >"$0"', stamp];
    const secondsToStart = async (command: string) => {
      await untilIdle(rig);
      const atMs = Date.now();
      const { stdout } = await rig.run([...SCANSION, command, ...job]);
      if (command === 'submit') await rig.run([...SCANSION, 'wait', stdout.trim()]);
      return (Number(readFileSync(stamp, 'utf8')) - atMs) / 1000;
    };
    const [submitted, run] = [[] as number[], [] as number[]];
    for (let round = 0; round < ROUNDS; round++) {
      submitted.push(await secondsToStart('submit'));
      run.push(await secondsToStart('run'));
    }
    return { medianSeconds: median(submitted), longestSeconds: Math.max(...submitted), runSeconds: median(run) };
  });
}

async function cpuSecondsOf(rig: Rig, argv: string[]): Promise<number> {
  const script = `TIMEFORMAT='%U %S'; { time "$@" >/dev/null 2>&1; } 2>&1`;
  const { stdout } = await rig.run(['bash', '-c', script, 'bash', ...argv]);
  return stdout.split(' ').reduce((sum, part) => sum + Number(part), 0);
}

async function measureCommands(rig: Rig) {
  const [submit, run] = [[] as number[], [] as number[]];
  for (let round = 0; round < ROUNDS; round++) {
    submit.push(await cpuSecondsOf(rig, [...SCANSION, 'submit', '--', 'true']));
    run.push(await cpuSecondsOf(rig, [...SCANSION, 'run', '--', 'true']));
  }
  return { submitCpuSeconds: median(submit), runCpuSeconds: median(run) };
}

async function measureLoop(rig: Rig) {
  await untilIdle(rig);
  const startMs = performance.now();
  const loop = `for i in $(seq ${LOOP_JOBS}); do "$@"; done`;
  const submitting = rig.run(['sh', '-c', loop, 'sh', ...SCANSION, 'submit', '--name', 'short', '--', ...SHORT_JOB]);
  const hasEnded = async () => {
    const { jobs } = await rig.get<{ jobs: JobSummary[] }>('/jobs?state=succeeded');
    return jobs.length === LOOP_JOBS;
  };
  let busyLooks = 0;
  while (!(await hasEnded())) {
    if ((await rig.get<{ hosts: Host[] }>('/hosts')).hosts[0]?.state === 'busy') busyLooks++;
    await delay(LOOK_MS);
  }
  const loopSeconds = (performance.now() - startMs) / 1000;
  await submitting;
  const bare = `seq ${LOOP_JOBS} | xargs -I@ -P "$(nproc)" "$@"`;
  const { seconds: xargsSeconds } = await rig.run(['sh', '-c', bare, 'sh', ...SHORT_JOB]);
  return { loopSeconds, busySeconds: (busyLooks * LOOK_MS) / 1000, xargsSeconds };
}

export async function submit() {
  const figures = await withAgent(async (rig) => ({ ...(await measureLoop(rig)), ...(await measureCommands(rig)) }));
  const against = (ours: number, name: string, theirs: number) =>
    `${formatSeconds(ours)}, which is ${(ours / theirs).toFixed(2)}× that of ${name} (${formatSeconds(theirs)})`;
  const lines = [
    `CPU time of one "submit": ${against(figures.submitCpuSeconds, '"run"', figures.runCpuSeconds)}`,
    `${LOOP_JOBS} short jobs from a shell loop: ${against(figures.loopSeconds, 'xargs -P', figures.xargsSeconds)}`,
    `  meanwhile the host counted as busy for ${formatSeconds(figures.busySeconds)}`,
  ];
  return { figures, lines };
}
