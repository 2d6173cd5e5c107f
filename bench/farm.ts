// The SDK's farm beside Piscina, on the same threads: `npm run bench -- farm [ROUNDS] [SECONDS]`.
import { availableParallelism } from 'node:os';
import { type Rig, SCANSION, withServer } from './rig.ts';
import { median, summariseRatios } from './statistics.ts';

const STREAMED_ITEMS = 10_000_000;
const TINY_SECONDS = 3e-6;
const SMALL_SECONDS = 1e-3;

type Pool = 'farm' | 'piscina' | 'loop';
type Timed = () => Promise<{ tasksPerSecond: number; residentBytes: number[] }>;

function timed(rig: Rig, pool: Pool, items: number, steps: number, wrapper: string[] = []): Timed {
  const argv = [process.execPath, 'bench/farm-run.js', pool, `${Math.ceil(items)}`, `${Math.round(steps)}`];
  return async () => JSON.parse((await rig.run([...wrapper, ...argv])).stdout);
}

async function compare(rounds: number, ours: Timed, theirs: Timed) {
  const pairs: [number, number][] = [];
  for (let round = 0; round < rounds; round++) {
    // The order alternates, so that a machine that drifts favours neither.
    const early = round % 2 === 0 ? await theirs() : undefined;
    pairs.push([(await ours()).tasksPerSecond, (early ?? (await theirs())).tasksPerSecond]);
  }
  return {
    tasksPerSecond: median(pairs.map(([own]) => own)),
    baselineTasksPerSecond: median(pairs.map(([, other]) => other)),
    ...summariseRatios(pairs.map(([own, other]) => own / other)),
  };
}

async function measure(rig: Rig, rounds: number, seconds: number) {
  const threads = availableParallelism();
  const stepsPerSecond = (await timed(rig, 'loop', 2000, 200_000)()).tasksPerSecond * 200_000;
  const tinySteps = TINY_SECONDS * stepsPerSecond;
  const smallSteps = SMALL_SECONDS * stepsPerSecond;
  const smallItems = (seconds * threads) / SMALL_SECONDS;
  // Each pool gets the items that keep it busy for about as long, so starting the threads weighs the same on both.
  const tinyItems = async (pool: Pool, trial: number) =>
    seconds * (await timed(rig, pool, trial, tinySteps)()).tasksPerSecond;
  const items = await tinyItems('farm', 500_000);
  const tiny = timed(rig, 'farm', items, tinySteps);
  const watched = timed(rig, 'farm', items, tinySteps, [...SCANSION, 'run', '--quiet', '--']);
  return {
    threads,
    tiny: await compare(rounds, tiny, timed(rig, 'piscina', await tinyItems('piscina', 20_000), tinySteps)),
    small: await compare(
      rounds,
      timed(rig, 'farm', smallItems, smallSteps),
      timed(rig, 'piscina', smallItems, smallSteps),
    ),
    watched: await compare(rounds, watched, tiny),
    residentBytesByTenth: (await timed(rig, 'farm', STREAMED_ITEMS, tinySteps)()).residentBytes,
  };
}

export async function farm([rounds = '8', seconds = '4']: string[]) {
  if (!(Number(rounds) >= 2 && Number(seconds) > 0)) throw new Error('Give ROUNDS of 2 or more, and SECONDS above 0.');
  const figures = await withServer((rig) => measure(rig, Number(rounds), Number(seconds)));
  const beside = (baseline: string, { ratio, interval, ...rates }: typeof figures.tiny) =>
    `${rates.tasksPerSecond.toFixed(0)} a second, ${baseline} ${rates.baselineTasksPerSecond.toFixed(0)}: ` +
    `${ratio.toFixed(3)} times (95%: ${interval.map((end) => end.toFixed(3)).join(' to ')})`;
  const megabytes = figures.residentBytesByTenth.map((bytes) => (bytes / 1e6).toFixed(0));
  const lines = [
    `A farm on ${figures.threads} threads, in ${rounds} rounds of about ${seconds} s:`,
    `  3 µs tasks            ${beside('Piscina', figures.tiny)}`,
    `  1 ms tasks            ${beside('Piscina', figures.small)}`,
    `  3 µs tasks, watched   ${beside('bare', figures.watched)}`,
    `  memory after each million of ten million streamed items: ${megabytes.join(', ')} MB`,
  ];
  return { figures, lines };
}
