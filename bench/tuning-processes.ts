// Drawn curves on real processes. Each task calls a service on loopback, which slows under its clients as the curve says.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { Job } from '@scansion/protocol';
import { type Rig, SCANSION } from './rig.ts';
import { mean, median } from './statistics.ts';
import {
  bestOf,
  type Case,
  CLIMB_SECONDS,
  drawCase,
  hillClimber,
  MOST_WORKERS,
  MOVE_SECONDS,
  rateOf,
} from './tuning-curves.ts';

const REAL_SECONDS = 120;
const TICK_MS = 5;
/** More would make starting them, or calling, the load. */
const MOST_TASKS_PER_SECOND = { xargs: 40, library: 150 };

type Tuner = 'auto' | 'hill' | 'best';

async function startService(one: Case) {
  const calls = new Set<{ leftSeconds: number; end(): void }>();
  const done: number[] = [];
  let [startMs, tickedMs] = [0, performance.now()];
  const secondsOf = () => (startMs && performance.now() - startMs) / 1000;
  const slowdown = () => (secondsOf() >= MOVE_SECONDS && one.later) || one.slowdown;
  const ticking = setInterval(() => {
    const seconds = (performance.now() - tickedMs) / 1000 / slowdown()(calls.size);
    tickedMs = performance.now();
    const second = Math.floor(secondsOf());
    // Work is counted as it is done, since whole tasks are coarse.
    done[second] = (done[second] ?? 0) + (calls.size && seconds * calls.size) / one.taskSeconds;
    for (const call of calls) {
      call.leftSeconds -= seconds;
      if (call.leftSeconds <= 0) call.end();
    }
  }, TICK_MS);
  const server = createServer((socket) => {
    startMs ||= performance.now();
    const size = Math.exp(
      one.taskSpread * 2 * (Math.random() + Math.random() + Math.random() - 1.5) - one.taskSpread ** 2 / 2,
    );
    const call = { leftSeconds: one.taskSeconds * size, end: () => calls.delete(call) && socket.end() };
    calls.add(call);
    socket.on('error', () => calls.delete(call));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => {
    clearInterval(ticking);
    server.close();
  };
  return { port: (server.address() as AddressInfo).port, done, secondsOf, close };
}

async function play(rig: Rig, one: Case, name: string, isXargs: boolean, tuner: Tuner) {
  const service = await startService(one);
  const workers = tuner === 'best' ? bestOf(one, one.slowdown).workers : one.workers;
  const command = isXargs
    ? ['sh', '-c', `yes ${service.port} | xargs -P ${workers} -n 1 bash -c 'read </dev/tcp/127.0.0.1/$0; :'`]
    : [process.execPath, 'bench/tuning-job.js', `${service.port}`, `${workers}`];
  const flags = [
    '--quiet',
    '--name',
    name,
    '--max',
    `workers=${MOST_WORKERS}`,
    ...(tuner === 'auto' ? ['--auto'] : []),
  ];
  const running = rig.run([...SCANSION, 'run', ...flags, '--', ...command]).catch(() => {});
  const [climb, set] = [
    hillClimber(workers),
    (value: number) => rig.post(`/jobs/${name}/actions`, { knob: 'workers', value }).catch(() => {}),
  ];
  while (service.secondsOf() < REAL_SECONDS) {
    await delay(CLIMB_SECONDS * 1000);
    if (tuner === 'hill' && service.done.length > CLIMB_SECONDS)
      await set(climb(mean(service.done.slice(-1 - CLIMB_SECONDS, -1))));
    if (tuner === 'best' && one.later && service.secondsOf() >= MOVE_SECONDS) await set(bestOf(one, one.later).workers);
  }
  const { actions } = await rig.get<Job>(`/jobs/${name}`);
  await rig.run([...SCANSION, 'cancel', name]);
  await running;
  service.close();
  return { done: Array.from({ length: REAL_SECONDS }, (_, second) => service.done[second] ?? 0), actions };
}

const farmOf = (index: number) => (index % 2 === 0 ? 'xargs' : 'library');

/** The first drawn case of this number's family and start that a service can give, with tasks under a second. */
export function drawRealCase(index: number, random: () => number): Case | undefined {
  for (let tries = 0; tries < 1000; tries++) {
    const one = drawCase(index, random);
    const curves = [one.slowdown, one.later ?? one.slowdown];
    const fastest = Math.max(...curves.map((curve) => bestOf(one, curve).rate));
    const taskSeconds = Math.max(one.taskSeconds, fastest / MOST_TASKS_PER_SECOND[farmOf(index)]);
    const isBrief =
      taskSeconds * Math.max(one.slowdown(one.workers), curves[1]?.(bestOf(one, one.slowdown).workers) ?? 1) < 1;
    if (isBrief && one.cpuShare < 0.1) return { ...one, taskSeconds };
  }
  return undefined;
}

/** Each tuner beside a run at the best count, all at the same time. */
export async function onProcesses(rig: Rig, one: Case, index: number) {
  const isXargs = farmOf(index) === 'xargs';
  const run = (tuner: Tuner) => play(rig, one, `case-${index}-${tuner}`, isXargs, tuner);
  const [best, auto, hill] = await Promise.all([run('best'), run('auto'), run('hill')]);
  const shareAfter = (done: number[], seconds: number) =>
    median(done.slice(seconds, seconds + 7)) / median(best.done.slice(seconds, seconds + 7));
  const judge = ({ done }: typeof auto) => ({
    after20: shareAfter(done, 20),
    after60: shareAfter(done, 60 + (one.later ? MOVE_SECONDS : 0)),
    lost: 1 - mean(done) / mean(best.done),
  });
  const errors = auto.actions.flatMap(({ predictedGain, measuredGain }) =>
    predictedGain && measuredGain ? Math.abs(predictedGain / measuredGain - 1) : [],
  );
  const untuned = rateOf(one, one.slowdown, one.workers) / bestOf(one, one.slowdown).rate;
  const steps = [one.workers, ...auto.actions.map(({ to, atSeconds }) => `${to}@${Math.round(atSeconds)}`)].join(' ');
  return {
    family: one.family,
    start: one.start,
    farm: isXargs ? 'xargs' : 'library',
    untuned,
    auto: judge(auto),
    hill: judge(hill),
    errors,
    steps,
  };
}
