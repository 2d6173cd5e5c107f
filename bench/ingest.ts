// npm run bench -- ingest [STARTERS,…] [SECONDS]
// Many starters and viewers on one core, and the server on another.
import { execFileSync } from 'node:child_process';
import {
  type Chart,
  formatBytes,
  formatSeconds,
  parseCpuList,
  type Topic,
  VIEWERS_NAMESPACE,
  type ViewerFrame,
} from '@scansion/protocol';
import { record, WIDE_JOB } from './recording.ts';
import { coreShareOf, peakMemoryOf, type Rig, statusOf, withServer } from './rig.ts';
import { dial, joinMany, playLive, type SimulatedStarter } from './simulated-starter.ts';
import { percentile } from './statistics.ts';

const VIEWERS = 20;
const WARM_SECONDS = 10;
const TARGET_SECONDS = 0.5;

const CPUS = process.platform === 'linux' ? statusOf(process.pid, 'Cpus_allowed_list') : '';

function keepApart(serverPid: number): void {
  const [first, ...others] = parseCpuList(CPUS) ?? [];
  if (others.length === 0) throw new Error('This benchmark needs two cores.');
  execFileSync('taskset', ['-apc', `${first}`, `${serverPid}`]);
  execFileSync('taskset', ['-apc', others.join(), `${process.pid}`]);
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

function measure(count: number, seconds: number) {
  return withServer(async (rig) => {
    const recording = await record(rig, WIDE_JOB);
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
    const { share, result: waits } = await coreShareOf(rig.serverPid, () => playLive(starters, seconds));
    const figures = {
      starters: count,
      series: Math.round(recording.seriesPerFrame),
      coreShare: share,
      peakMemoryBytes: peakMemoryOf(rig.serverPid),
      acknowledgedSeconds: { median: percentile(waits, 0.5), p95: percentile(waits, 0.95) },
      viewedSeconds: { median: percentile(delays, 0.5), p95: percentile(delays, 0.95) },
    };
    for (const each of [...starters, ...viewers]) each.close();
    const times = ({ median, p95 }: typeof figures.viewedSeconds) =>
      `${formatSeconds(median)} at the median, ${formatSeconds(p95)} at the 95th percentile`;
    const lines = [
      `${count} starters of ${figures.series} series a second, ${VIEWERS} viewers and a stalled one, for ${seconds} s:`,
      `  the server       ${(100 * share).toFixed(0)}% of its one core, and at most ${formatBytes(figures.peakMemoryBytes)}`,
      `  on disk after    ${times(figures.acknowledgedSeconds)}`,
      `  in a chart after ${times(figures.viewedSeconds)}`,
    ];
    return { figures, lines };
  });
}

/** By default it lasts until every job has sealed a block. */
export async function ingest([countsText = '500,750,1000', secondsText = '180']: string[]) {
  const [counts, seconds] = [countsText.split(',').map(Number), Number(secondsText)];
  if (
    !counts.every((count) => Number.isInteger(count) && count >= VIEWERS) ||
    !/^[1-8]?\d?\d$/.test(secondsText) ||
    !seconds
  ) {
    throw new Error(`Give STARTERS of ${VIEWERS} or more, and SECONDS under 900, as whole numbers.`);
  }
  const runs = [];
  for (const count of counts) runs.push(await measure(count, seconds));
  const prompt = runs.filter(({ figures }) => figures.viewedSeconds.p95 <= TARGET_SECONDS);
  const ceiling = Math.max(0, ...prompt.map(({ figures }) => figures.starters));
  const verdict = `The most of these whose samples reach a chart in ${formatSeconds(TARGET_SECONDS)}: ${ceiling || 'none'}`;
  return {
    figures: { runs: runs.map(({ figures }) => figures), ceiling },
    lines: [...runs.flatMap(({ lines }) => lines), verdict],
  };
}
