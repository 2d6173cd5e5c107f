// What watching costs a job: `npm run bench -- overhead [PAIRS] [SECONDS]`.
import { availableParallelism } from 'node:os';
import { readStat } from '@scansion/procfs';
import { type Rig, SCANSION, withServer } from './rig.ts';
import { mean, median, summariseRatios } from './statistics.ts';

const WRAPPER = [...SCANSION, 'run', '--quiet', '--name', 'overhead', '--'];
const STARTS = 40;

/** Fixed work on every core. The job then tells its own time, and what its parent has used so far. */
const JOB = `
  export LC_ALL=C TIMEFORMAT='times %R %U %S'
  { time { for _ in $(seq $0); do awk "BEGIN { for (i = 0; i < $1; i++) x += i }" & done; wait; }; } 2>&1
  echo parent $(cat /proc/$PPID/task/*/schedstat | awk '{ ns += $1 } END { print ns / 1e9 }') \\
    $(awk '/VmHWM/ { print $2 }' /proc/$PPID/status)`;

async function runJob(rig: Rig, steps: number, wrapper: string[]) {
  const serverCpuSeconds = () => readStat(rig.serverPid)?.cpuSeconds ?? 0;
  const before = serverCpuSeconds();
  const { seconds, stdout } = await rig.run([...wrapper, 'bash', '-c', JOB, `${availableParallelism()}`, `${steps}`]);
  const [own = 0, user = 0, system = 0, parentCpu = 0, parentKiB = 0] = stdout.match(/[\d.]+/g)?.map(Number) ?? [];
  return {
    wholeSeconds: seconds,
    ownSeconds: own,
    cpuSeconds: user + system,
    starterCpuSeconds: parentCpu,
    starterMegabytes: (parentKiB * 1024) / 1e6,
    serverCpuSeconds: serverCpuSeconds() - before,
  };
}

type Run = Awaited<ReturnType<typeof runJob>>;

async function measureSlowdown(rig: Rig, pairs: number, seconds: number) {
  const trialSteps = 10_000_000;
  const steps = Math.round((trialSteps * seconds) / (await runJob(rig, trialSteps, [])).ownSeconds);
  const runs: { bare: Run; watched: Run; recorded: number }[] = [];
  for (let pair = 0; pair < pairs; pair++) {
    // The order alternates, so that a machine that drifts favours neither.
    const early = pair % 2 === 0 ? await runJob(rig, steps, []) : undefined;
    const watched = await runJob(rig, steps, WRAPPER);
    const recorded = JSON.parse((await rig.run([...SCANSION, 'show', 'overhead', '--json'])).stdout).totals.cpuSeconds;
    runs.push({ bare: early ?? (await runJob(rig, steps, [])), watched, recorded: Number(recorded) });
  }
  const compare = (pick: (run: Run) => number) =>
    summariseRatios(runs.map((run) => pick(run.watched) / pick(run.bare)));
  return {
    pairs,
    jobSeconds: mean(runs.map(({ bare }) => bare.ownSeconds)),
    jobCpuSeconds: mean(runs.map(({ bare }) => bare.cpuSeconds)),
    jobTime: compare((run) => run.ownSeconds),
    wholeCommandTime: compare((run) => run.wholeSeconds),
    jobTimePerCpuSecond: compare((run) => run.ownSeconds / run.cpuSeconds),
    starterCpuSeconds: mean(runs.map(({ watched }) => watched.starterCpuSeconds)),
    serverCpuSeconds: mean(runs.map(({ watched }) => watched.serverCpuSeconds)),
    starterPeakMegabytes: Math.max(...runs.map(({ watched }) => watched.starterMegabytes)),
    worstCpuTotalError: Math.max(...runs.map(({ watched, recorded }) => Math.abs(recorded / watched.cpuSeconds - 1))),
  };
}

async function measureStart(rig: Rig) {
  const [node, run]: [number[], number[]] = [[], []];
  for (let round = 0; round < STARTS; round++) {
    node.push((await rig.run([process.execPath, '-e', '0'])).seconds);
    run.push((await rig.run([...WRAPPER, 'true'])).seconds);
  }
  return { nodeSeconds: median(node), runSeconds: median(run), ratio: median(run) / median(node) };
}

export async function overhead([pairs = '10', seconds = '10']: string[]) {
  if (!(Number(pairs) >= 2 && Number(seconds) > 0)) throw new Error('Give PAIRS of 2 or more, and SECONDS above 0.');
  const figures = await withServer(async (rig) => ({
    cores: availableParallelism(),
    start: await measureStart(rig),
    ...(await measureSlowdown(rig, Number(pairs), Number(seconds))),
  }));
  const percent = (ratio: number) => `${ratio < 1 ? '' : '+'}${((ratio - 1) * 100).toFixed(2)}%`;
  const change = ({ ratio, interval }: typeof figures.jobTime) =>
    `${percent(ratio)} (95%: ${interval.map(percent).join(' to ')})`;
  const { start } = figures;
  const lines = [
    `A ${figures.jobSeconds.toFixed(1)} s job on all ${figures.cores} cores, in ${figures.pairs} pairs, watched against bare:`,
    `  the job's own time        ${change(figures.jobTime)}`,
    `  the same, per CPU second  ${change(figures.jobTimePerCpuSecond)}`,
    `  the whole command         ${change(figures.wholeCommandTime)}`,
    `  CPU seconds               job ${figures.jobCpuSeconds.toFixed(1)}, starter ${figures.starterCpuSeconds.toFixed(3)}, server ${figures.serverCpuSeconds.toFixed(3)}`,
    `  starter's peak memory     ${figures.starterPeakMegabytes.toFixed(1)} MB`,
    `  CPU total against time    within ${(figures.worstCpuTotalError * 100).toFixed(2)}%`,
    `run -- true: ${(start.runSeconds * 1000).toFixed(0)} ms, ${start.ratio.toFixed(2)} times node -e 0 (${(start.nodeSeconds * 1000).toFixed(0)} ms)`,
  ];
  return { figures, lines };
}
