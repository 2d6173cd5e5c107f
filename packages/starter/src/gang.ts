// Starters that one launcher started together are one job. They agree on its id without a word to each other.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { JobIdentity } from '@scansion/protocol';
import { type Environment, wholeNumber } from './environment.ts';
import type { GangVariables } from './launchers/launcher.ts';
import { LAUNCHERS } from './launchers/list.ts';

export interface Gang {
  task: NonNullable<JobIdentity['task']>;
  /** The same for all its tasks, and for no other launch. */
  key: string;
}

const OF_MPIRUN: GangVariables = {
  index: 'OMPI_COMM_WORLD_RANK',
  count: 'OMPI_COMM_WORLD_SIZE',
  // Open MPI draws the second at random for each launch.
  launch: ['PMIX_NAMESPACE', 'OMPI_MCA_orte_precondition_transports'],
};

function gangOf(env: Environment, { index, count, launch }: GangVariables): Gang | undefined {
  const task = { index: wholeNumber(env[index]) ?? Number.NaN, count: wholeNumber(env[count]) ?? 0 };
  if (task.count < 2 || !(task.index < task.count)) return undefined;
  // A run inside another one is a job of its own.
  const facts = [...launch.map((name) => env[name]), Boolean(env.SCANSION_TDP)];
  return { task, key: createHash('sha256').update(JSON.stringify(facts)).digest('hex').slice(0, 20) };
}

export function findGang(env: Environment): Gang | undefined {
  // An `mpirun` starts its daemons as a step, whose variables its ranks then have too.
  if (env.OMPI_COMM_WORLD_SIZE) return env.PMIX_NAMESPACE ? gangOf(env, OF_MPIRUN) : undefined;
  // MPICH's ranks have no name for their launch.
  if (env.MPI_LOCALRANKID) return undefined;
  const variables = LAUNCHERS.map((launcher) => launcher.gangVariables?.(env)).find(Boolean);
  return variables && gangOf(env, variables);
}

/**
 * How many runs this task has begun before, as a script does that has several. Each leaves an empty folder for the
 * next to count. A run that has taken the place of the task's own process is its last, and clears them away.
 */
export function takeTurn({ key, task }: Gang, isLast: boolean): number {
  // A launcher that speaks PMIx has a folder which it removes afterwards.
  const parent = process.env.PMIX_SERVER_TMPDIR || tmpdir();
  const mark = (turn: number) => join(parent, `scansion-turn-${key}-${task.index}-${turn}`);
  for (let turn = 0; ; turn++) {
    try {
      if (isLast) rmdirSync(mark(turn));
      else mkdirSync(mark(turn));
      if (!isLast) return turn;
    } catch {
      if (!existsSync(mark(turn))) return turn;
    }
  }
}
