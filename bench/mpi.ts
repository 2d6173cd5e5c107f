// What the MPI probe costs: `npm run bench -- mpi [SECONDS]`.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Job } from '@scansion/protocol';
import { type Rig, SCANSION, withServer } from './rig.ts';
import { median, summariseRatios } from './statistics.ts';

const TARGETS = { addedNanoseconds: 200, solverRatio: 1.02 };
const CALL_PAIRS = 8;
const RANKS = 2;
const ENV = [
  'env',
  'OMPI_ALLOW_RUN_AS_ROOT=1',
  'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1',
  'OMPI_MCA_rmaps_base_oversubscribe=1',
];
const WATCHED = [...SCANSION, 'run', '--quiet', '--name', 'mpi', '--'];

async function compile(rig: Rig, source: string, name: string): Promise<string> {
  const program = join(rig.directory, name);
  await rig.run(['mpicc', '-O2', '-o', program, source]).catch((error) => {
    throw new Error(`This benchmark needs mpicc and mpirun. Install libopenmpi-dev. ${error}`);
  });
  return program;
}

/** The variables that load the probe as `run` does, but with no starter beside it. */
async function probeAlone(rig: Rig, counters: string): Promise<string[]> {
  mkdirSync(counters);
  const { stdout } = await rig.run([...ENV, 'SCANSION_MPI=1', ...WATCHED, 'printenv', 'LD_PRELOAD']);
  return [`LD_PRELOAD=${stdout.trim()}`, `SCANSION_MPI_COUNTERS=${counters}`];
}

/** Each round runs every way once. The order turns, so that a machine that drifts favours none. */
async function inRounds<Way extends string>(rounds: number, ways: Record<Way, () => Promise<number>>) {
  const names = Object.keys(ways) as Way[];
  const results: Record<Way, number>[] = [];
  for (let round = 0; round < rounds; round++) {
    const first = round % names.length;
    const result = {} as Record<Way, number>;
    for (const name of [...names.slice(first), ...names.slice(0, first)]) result[name] = await ways[name]();
    results.push(result);
  }
  return results;
}

async function measureCall(rig: Rig, probe: string[]) {
  const program = await compile(rig, 'bench/mpi-calls.c', 'calls');
  const time = (prefix: string[]) => async () =>
    Number((await rig.run([...ENV, ...prefix, 'mpirun', '-np', '1', program])).stdout);
  const pairs = await inRounds(CALL_PAIRS, { bare: time([]), probed: time(probe) });
  const bareNanoseconds = median(pairs.map(({ bare }) => bare));
  const { ratio, interval } = summariseRatios(pairs.map(({ bare, probed }) => probed / bare));
  const added = (times: number) => (times - 1) * bareNanoseconds;
  return { bareNanoseconds, addedNanoseconds: added(ratio), interval: interval.map(added) };
}

async function measureSolver(rig: Rig, seconds: number) {
  const program = await compile(rig, 'bench/mpi-solver.c', 'solver');
  const { stdout } = await rig.run([...ENV, ...WATCHED, 'mpirun', '-np', `${RANKS}`, program, `${seconds}`]);
  const pairs = stdout
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number) as [bare: number, probed: number]);
  const { ranks, unavailable } = await rig.get<Job>('/jobs/mpi');
  const counted = ranks[0]?.calls?.reduce((total, { count }) => total + count, 0);
  if (!counted) throw new Error(`The probe counted nothing. ${unavailable.join(' ')}`);
  return {
    pairs: pairs.length,
    callsPerSecond: counted / pairs.reduce((total, [, probed]) => total + probed, 0),
    ...summariseRatios(pairs.map(([bare, probed]) => probed / bare)),
  };
}

export async function mpi([seconds = '30']: string[]) {
  if (!(Number(seconds) >= 1)) throw new Error('Give SECONDS as a number of 1 or more.');
  const figures = await withServer(async (rig) => {
    const counters = join(rig.directory, 'counters');
    const probe = await probeAlone(rig, counters);
    const call = await measureCall(rig, probe);
    if (readdirSync(counters).length < CALL_PAIRS) throw new Error('The probe was not loaded, so there is no figure.');
    return { call, solver: await measureSolver(rig, Number(seconds)), targets: TARGETS };
  });
  const { call, solver } = figures;
  const percent = (ratio: number) => `${ratio < 1 ? '' : '+'}${((ratio - 1) * 100).toFixed(2)}%`;
  const lines = [
    `A call of ${call.bareNanoseconds.toFixed(0)} ns, in ${CALL_PAIRS} pairs, probed against bare:`,
    `  added               ${call.addedNanoseconds.toFixed(0)} ns (95%: ${call.interval.map((ns) => ns.toFixed(0)).join(' to ')}); target under ${TARGETS.addedNanoseconds} ns`,
    `A solver loop on ${RANKS} ranks under "run", each making ${solver.callsPerSecond.toFixed(0)} calls a second, in ${solver.pairs} pairs of turns:`,
    `  added               ${percent(solver.ratio)} (95%: ${solver.interval.map(percent).join(' to ')}); target at most ${percent(TARGETS.solverRatio)}`,
  ];
  return { figures, lines };
}
