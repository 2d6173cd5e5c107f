// npm run bench -- ingest [STARTERS,…] [SECONDS]
// Many starters and viewers on one core, and the server on another.
import { execFileSync } from 'node:child_process';
import { readCpuTicks, TICKS_PER_SECOND } from '@scansion/procfs';
import {
  type Chart,
  format,
  formatBytes,
  formatSeconds,
  parseCpuList,
  type Topic,
  VIEWERS_NAMESPACE,
  type ViewerFrame,
} from '@scansion/protocol';
import { statusOf } from '../tests/support/processes.ts';
import { withBareServer } from './bare-server.ts';
import { type Recording, record, WIDE_JOB } from './recording.ts';
import { coreShareOf, peakMemoryOf, type Rig, withRig, withServer } from './rig.ts';
import { dial, joinMany, playLive, type SimulatedStarter } from './simulated-starter.ts';
import { median, percentile } from './statistics.ts';

const VIEWERS = 20;
const MOST_RESTORING_MS = 90_000;
const WARM_SECONDS = 10;
const TARGET_SECONDS = 0.25;

const CPUS = process.platform === 'linux' ? statusOf(process.pid, 'Cpus_allowed_list') : '';
const [SERVER_CPU, ...LOAD_CPUS] = parseCpuList(CPUS) ?? [];

function keepApart(serverPid: number): void {
  if (LOAD_CPUS.length === 0) throw new Error('This benchmark needs two cores.');
  execFileSync('taskset', ['-apc', `${SERVER_CPU}`, `${serverPid}`]);
  execFileSync('taskset', ['-apc', LOAD_CPUS.join(), `${process.pid}`]);
}

/** Watches what a job's page and the list do, and notes how long each sample took to reach its chart. */
async function view(rig: Rig, starter: SimulatedStarter, delays: number[], isStalled = false) {
  const socket = await dial(rig, VIEWERS_NAMESPACE);
  let seen = 0;
  socket.on('frame', ({ updates }: ViewerFrame, acknowledge: () => void) => {
    if (isStalled) return;
    const reply = updates.find(({ key }) => key === 'chart')?.reply;
    const last = reply?.ok ? ((reply.data as Chart).series[0]?.buckets.at(-1)?.[0] ?? 0) : 0;
    while (seen < last) delays.push((performance.now() - (starter.sentAtMs[++seen] ?? 0)) / 1000);
    acknowledge();
  });
  const { job } = starter;
  const topics = [{ kind: 'job', job }, { kind: 'chart', job }, { kind: 'lanes', job }, { kind: 'jobs' }] as Topic[];
  for (const topic of topics) socket.emit('watch', topic.kind, topic);
  return socket;
}

/** The time that a hypervisor has kept from the server's core. */
function stolenSeconds(): number {
  const ticks = readCpuTicks().get(SERVER_CPU ?? -1);
  return ticks ? (ticks.all - ticks.busy - ticks.idle) / TICKS_PER_SECOND : Number.NaN;
}

function measureBare(recording: Recording, count: number) {
  return withBareServer(async (url, pid) => {
    keepApart(pid);
    const starters = await joinMany({ url, token: '' }, recording, count);
    await playLive(starters, WARM_SECONDS);
    const { share } = await coreShareOf(pid, () => playLive(starters, WARM_SECONDS));
    for (const starter of starters) starter.close();
    return share;
  });
}

async function measure(rig: Rig, recording: Recording, count: number, seconds: number) {
  keepApart(rig.serverPid);
  const starters = await joinMany(rig, recording, count);
  const delays: number[] = [];
  const watched = starters.filter((_, at) => at % Math.floor(count / VIEWERS) === 0).slice(0, VIEWERS);
  const viewers = await Promise.all([
    ...watched.map((starter) => view(rig, starter, delays)),
    ...watched.slice(0, 1).map((starter) => view(rig, starter, delays, true)),
  ]);
  await playLive(starters, WARM_SECONDS);
  delays.length = 0;
  const stolenBefore = stolenSeconds();
  const { share, result: waits } = await coreShareOf(rig.serverPid, () => playLive(starters, seconds));
  for (const each of [...starters, ...viewers]) each.close();
  const commandsOf = (some: SimulatedStarter[]) => median(some.map(({ commands }) => commands));
  return {
    simulated: starters,
    starters: count,
    coreShare: share,
    stolenShare: (stolenSeconds() - stolenBefore) / seconds,
    peakMemoryBytes: peakMemoryOf(rig.serverPid),
    acknowledgedSeconds: { median: median(waits), p95: percentile(waits, 0.95) },
    viewedSeconds: { median: median(delays), p95: percentile(delays, 0.95) },
    commands: { watched: commandsOf(watched), all: commandsOf(starters) },
  };
}

/** Starts the server with all those jobs running. Their starters come back at once, and go on sending. */
async function measureRestart(rig: Rig, recording: Recording, starters: SimulatedStarter[]) {
  const startMs = performance.now();
  const secondsUntil = (work: Promise<unknown>) => work.then(() => (performance.now() - startMs) / 1000);
  return rig.whileServing(async () => {
    keepApart(rig.serverPid);
    const listSeconds = await secondsUntil(rig.get('/jobs'));
    const [first, ...others] = starters as [SimulatedStarter, ...SimulatedStarter[]];
    const comeBack = (starter: SimulatedStarter) => starter.rejoin(rig, recording).then(() => starter.send(1));
    const frameSeconds = await secondsUntil(comeBack(first));
    const watchedSeconds = await secondsUntil(rig.get(`/jobs/${others.at(-1)?.job}`));
    for (let at = 0; at < others.length; at += 50) await Promise.all(others.slice(at, at + 50).map(comeBack));
    const allFramesSeconds = (performance.now() - startMs) / 1000;
    const countRestored = async () => {
      const text = await (
        await fetch(`${rig.url}/metrics`, { headers: { authorization: `Bearer ${rig.token}` } })
      ).text();
      return [...text.matchAll(/^scansion_job_running.* (\d+)$/gm)].reduce(
        (total, [, count]) => total + Number(count),
        0,
      );
    };
    let restoredSeconds: number | undefined;
    const look = async () => {
      if ((await countRestored()) === starters.length) restoredSeconds ??= (performance.now() - startMs) / 1000;
    };
    const looking = setInterval(() => look().catch(() => {}), 2000);
    while (!restoredSeconds && performance.now() - startMs < MOST_RESTORING_MS) await playLive(starters, WARM_SECONDS);
    clearInterval(looking);
    for (const starter of starters) starter.close();
    return { listSeconds, frameSeconds, watchedSeconds, allFramesSeconds, restoredSeconds };
  });
}

/** Ends with a kill of the server. */
async function measureIn(rig: Rig, recording: Recording, count: number, seconds: number) {
  const bareShare = await measureBare(recording, count);
  await rig.serve();
  const { simulated, ...figures } = await measure(rig, recording, count, seconds).finally(() => rig.stop('SIGKILL'));
  return { ...figures, bareShare, restart: await measureRestart(rig, recording, simulated) };
}

function describe(run: Awaited<ReturnType<typeof measureIn>>): string[] {
  const times = ({ median, p95 }: typeof run.viewedSeconds) =>
    `${formatSeconds(median)} at the median, ${formatSeconds(p95)} at the 95th percentile`;
  const { restart } = run;
  const [own, bare, stolen] = [run.coreShare, run.bareShare, run.stolenShare].map((share) => format(share, 'share'));
  return [
    `${run.starters} starters:`,
    `  the server       ${own} of its one core, and at most ${formatBytes(run.peakMemoryBytes)}`,
    `  a bare server    ${bare}, to parse and acknowledge the same frames`,
    `  the hypervisor   kept ${stolen} of that core`,
    `  on disk after    ${times(run.acknowledgedSeconds)}`,
    `  in a chart after ${times(run.viewedSeconds)}`,
    `  commands         ${run.commands.watched} to a watched job's starter, and ${run.commands.all} to any`,
    `  after a kill     the list in ${formatSeconds(restart.listSeconds)}, a frame on disk in ${formatSeconds(restart.frameSeconds)}, a job's page in ${formatSeconds(restart.watchedSeconds)}`,
    `                   a frame of each job in ${formatSeconds(restart.allFramesSeconds)}, and all restored in ${format(restart.restoredSeconds, 'seconds')}`,
  ];
}

/** By default it lasts until every job has sealed a block. */
export async function ingest([countsText = '750,1000,1250', secondsText = '180']: string[]) {
  const [counts, seconds] = [countsText.split(',').map(Number), Number(secondsText)];
  if (
    !counts.every((count) => Number.isInteger(count) && count >= VIEWERS) ||
    !/^[1-8]?\d?\d$/.test(secondsText) ||
    !seconds
  ) {
    throw new Error(`Give STARTERS of ${VIEWERS} or more, and SECONDS under 900, as whole numbers.`);
  }
  const recording = await withServer((rig) => record(rig, WIDE_JOB));
  const runs = [];
  for (const count of counts) runs.push(await withRig((rig) => measureIn(rig, recording, count, seconds)));
  const prompt = runs.filter(({ viewedSeconds }) => viewedSeconds.p95 <= TARGET_SECONDS);
  const ceiling = Math.max(0, ...prompt.map(({ starters }) => starters));
  const series = Math.round(recording.seriesPerFrame);
  const lines = [
    `${series} series a second from each starter, ${VIEWERS} viewers and a stalled one, for ${seconds} s.`,
    ...runs.flatMap(describe),
    `The most of these whose samples reach a chart in ${formatSeconds(TARGET_SECONDS)}: ${ceiling || 'none'}`,
  ];
  return { figures: { series, runs, ceiling }, lines };
}
