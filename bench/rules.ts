// What many rules cost on many live jobs, and how long a replay takes.
import { setTimeout as delay } from 'node:timers/promises';
import { JobAnalysis } from '@scansion/analysis';
import { parseRule } from '@scansion/analysis/rules';
import { readStat } from '@scansion/procfs';
import { formatSeconds, LIMITS, type Replay, STARTERS_NAMESPACE, unwrap } from '@scansion/protocol';
import { io } from 'socket.io-client';
import { type Rig, withServer } from './rig.ts';
import { makeRules, type Recording, recordFarm } from './rules-load.ts';
import { median } from './statistics.ts';

const [RULES, JOBS, HOUR] = [100, 200, 3600];
const SECONDS = { warm: 10, timed: 20 };
const REPLAYS = 5;

const samplesAt = ({ samples }: Recording, second: number) => samples[second % samples.length];

/** The share of a core that the jobs' analyses take, search and models included. */
function analysisShare(recording: Recording, count: number): number {
  const rules = makeRules(count).map(({ name, text }) => parseRule(text, name));
  const analyses = Array.from({ length: JOBS }, () => new JobAnalysis({ rules }));
  const { host, status } = recording;
  let before = process.cpuUsage();
  for (let atSeconds = 1; atSeconds <= SECONDS.warm + SECONDS.timed; atSeconds++) {
    const frame = { starter: 'a', host, atSeconds, samples: samplesAt(recording, atSeconds), paused: false, ...status };
    for (const analysis of analyses) analysis.observe(frame);
    if (atSeconds === SECONDS.warm) before = process.cpuUsage();
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6 / SECONDS.timed;
}

/** A starter that speaks the real protocol, and sends the recorded seconds over and over. */
async function playJob(rig: Rig, recording: Recording, job: string) {
  const socket = io(rig.url + STARTERS_NAMESPACE, {
    auth: { token: rig.token },
    transports: ['websocket'],
    forceNew: true,
  });
  socket.on('command', (_command, answer) => answer({ ok: true }));
  await new Promise<void>((resolve) => socket.once('connect', resolve));
  const { host, status } = recording;
  const identity = {
    job,
    starter: 'a',
    name: job,
    command: ['xargs'],
    labels: {},
    directory: '/',
    user: 'bench',
    host,
  };
  unwrap(
    await socket.emitWithAck('hello', { ...identity, capturesOutput: false, protocol: 1, nowSeconds: 0, live: true }),
  );
  let seq = 0;
  const frame = () =>
    JSON.stringify({ seq: ++seq, atSeconds: seq, samples: samplesAt(recording, seq), ...(seq === 1 && { status }) });
  return {
    async send(seconds: number) {
      const lines = Array.from({ length: seconds }, frame);
      unwrap(await socket.emitWithAck('frames', { nowSeconds: seq, lines }));
    },
    close: () => socket.close(),
  };
}

/** The share of a core that the whole server takes, with its sockets and its store. */
async function serverShare(rig: Rig, starters: Awaited<ReturnType<typeof playJob>>[]): Promise<number> {
  const cpuSeconds = () => readStat(rig.serverPid)?.cpuSeconds ?? 0;
  const play = async (seconds: number) => {
    for (let second = 0; second < seconds; second++) {
      await Promise.all([delay(1000), ...starters.map((starter) => starter.send(1))]);
    }
  };
  await play(SECONDS.warm);
  const before = cpuSeconds();
  await play(SECONDS.timed);
  return (cpuSeconds() - before) / SECONDS.timed;
}

async function replaySeconds(rig: Rig, recording: Recording): Promise<number> {
  const starter = await playJob(rig, recording, 'hour');
  for (let sent = 0; sent < HOUR; sent += LIMITS.framesPerBatch) await starter.send(LIMITS.framesPerBatch);
  starter.close();
  const { text } = await rig.get<{ text: string }>('/rules/too-few-workers');
  const times: number[] = [];
  for (let round = 0; round < REPLAYS; round++) {
    const startedAt = performance.now();
    const { jobs } = await rig.post<Replay>('/drafts/replay', { text, job: 'hour' });
    times.push((performance.now() - startedAt) / 1000);
    if (jobs[0]?.draft.samples !== HOUR - 1) throw new Error('The replay left samples out.');
  }
  return median(times);
}

export function rules() {
  return withServer(async (rig) => {
    const recording = await recordFarm(rig);
    const series = median(recording.samples.map((second) => Object.values(second).flatMap(Object.keys).length));
    const analysis = { share: analysisShare(recording, RULES), baselineShare: analysisShare(recording, 0) };
    const hourSeconds = await replaySeconds(rig, recording);
    const starters = await Promise.all(
      Array.from({ length: JOBS }, (_, index) => playJob(rig, recording, `job-${index}`)),
    );
    const baselineShare = await serverShare(rig, starters);
    await rig.post('/rules', { files: makeRules(RULES) });
    const server = { share: await serverShare(rig, starters), baselineShare };
    for (const starter of starters) starter.close();
    const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
    const lines = [
      `${RULES} rules on each of ${JOBS} live jobs of ${series} series, in shares of one core:`,
      `  the analysis      ${percent(analysis.share)}; with no rules ${percent(analysis.baselineShare)}`,
      `  the whole server  ${percent(server.share)}; with only the built-in rules ${percent(server.baselineShare)}`,
      `An hour-long job replays, draft and saved rule together, in ${formatSeconds(hourSeconds)}`,
    ];
    return { figures: { rules: RULES, jobs: JOBS, series, analysis, server, replaySeconds: hourSeconds }, lines };
  });
}
