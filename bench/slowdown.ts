// npm run bench -- slowdown [PAIRS]
// A job that fills every core, watched and bare. The two take short turns, so that the machine's wandering speed hits both alike.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { type Job, Refusal } from '@scansion/protocol';
import { type Rig, SCANSION, withServer } from './rig.ts';
import { mean, summariseRatios } from './statistics.ts';

const TURN_SECONDS = 2;
/** A starter that is continued samples at once. This late in the job's second, that takes the place of the next sample. */
const PHASE_SECONDS = 0.85;
/** The starter's start is in these. */
const WARM_PAIRS = 3;
const CORES = availableParallelism();

function startSide(rig: Rig, [program = '', ...words]: string[], others: number[]) {
  const child = spawn(program, words, { env: rig.environment, stdio: ['ignore', 'pipe', 'inherit'], detached: true });
  const lines: number[][] = [];
  createInterface({ input: child.stdout }).on('line', (line) => lines.push(line.split(' ').map(Number)));
  const signal = (name: NodeJS.Signals) => {
    for (const pid of [-(child.pid as number), ...others]) process.kill(pid, name);
  };
  return {
    async takeTurn(untilMs: number) {
      signal('SIGCONT');
      await delay(untilMs - Date.now());
      signal('SIGSTOP');
    },
    async end() {
      signal('SIGCONT');
      child.kill();
      await once(child, 'exit');
    },
    figureOf: (turn: number, column: number) =>
      mean(lines.slice(turn * CORES, (turn + 1) * CORES).map((line) => line[column] ?? 0)),
  };
}

export function slowdown([text = '25']: string[]) {
  const pairs = Number(text);
  if (!(Number.isInteger(pairs) && pairs >= 3 && pairs <= 200))
    throw new Refusal('bad-input', 'Give PAIRS from 3 to 200.');
  return withServer(async (rig) => {
    const turns = WARM_PAIRS + pairs + 1;
    const job = [join(rig.directory, 'turns'), `${CORES}`, `${2 * TURN_SECONDS * turns + 20}`];
    await rig.run(['cc', '-O1', '-pthread', '-o', job[0] as string, 'bench/turns.c']);
    const [watched, bare] = [
      startSide(rig, [...SCANSION, 'run', '--quiet', '--name', 'turns', '--', ...job], [rig.serverPid]),
      startSide(rig, job, []),
    ];
    try {
      await delay(TURN_SECONDS * 1000);
      let untilMs = (await rig.get<Job>('/jobs/turns')).startedAt + (TURN_SECONDS + PHASE_SECONDS) * 1000;
      await Promise.all([watched.takeTurn(untilMs), bare.takeTurn(untilMs)]);
      untilMs += 1000;
      await delay(untilMs - Date.now());
      for (let turn = 0; turn < 2 * turns; turn++) {
        untilMs += TURN_SECONDS * 1000;
        await (turn % 2 === 0 ? watched : bare).takeTurn(untilMs);
      }
    } finally {
      await Promise.all([watched.end(), bare.end()]);
    }
    const compare = (column: number) =>
      summariseRatios(
        Array.from(
          { length: pairs },
          (_, at) => bare.figureOf(WARM_PAIRS + at, column) / watched.figureOf(WARM_PAIRS + at, column),
        ),
      );
    const figures = { pairs, byWork: compare(0), byTimeRun: compare(1) };
    const describe = ({ ratio, interval }: typeof figures.byWork) => {
      const [middle, low, high] = [ratio, ...interval].map((each) => `${((each - 1) * 100).toFixed(2)}%`);
      return `${middle} (95%: ${low} to ${high})`;
    };
    const lines = [
      `Slow-down on all ${CORES} cores, in ${pairs} pairs of turns of ${TURN_SECONDS} s:`,
      `  by the work done          ${describe(figures.byWork)}`,
      `  by the time that it ran   ${describe(figures.byTimeRun)}`,
    ];
    return { figures, lines };
  });
}
