// Which job a starter belongs to, and where it stands in it.
import { createHash, randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { readStat } from '@scansion/procfs';
import { idPrefixOf, type JobIdentity, type SlurmShare, slurmIdOf } from '@scansion/protocol';
import { findGang, takeTurn } from './gang.ts';
import { readShare } from './launchers/slurm/environment.ts';
import { withLimits } from './launchers/slurm/limits.ts';
import { startsRanks } from './mpi/launchers.ts';

/** Without the letters that are mistaken for digits. */
const ID_LETTERS = '0123456789abcdefghjkmnpqrstvwxyz';

/** The starters that were launched beside it, or the job that launched its step. By default it stands alone. */
export type Joining = 'gang' | Pick<JobIdentity, 'job' | 'starter'>;

/** The same seed gives the same id. */
export function makeId(length: number, seed?: string): string {
  const bytes = seed === undefined ? randomBytes(length) : createHash('sha256').update(seed).digest();
  return Array.from(bytes.subarray(0, length), (byte) => ID_LETTERS[byte % ID_LETTERS.length]).join('');
}

function nameJob(slurm: SlurmShare | undefined, seed: string | undefined): string {
  return slurm ? `${idPrefixOf(slurm.cluster)}${slurmIdOf(slurm)}-${makeId(6, seed)}` : makeId(10, seed);
}

export function findPlace(
  program: string,
  joins?: Joining,
): Pick<JobIdentity, 'job' | 'host' | 'task' | 'guestOf' | 'slurm'> {
  const { env } = process;
  const slurm = readShare(env);
  // Slurm's name for a node need not be its host name.
  const host = (slurm && env.SLURMD_NODENAME) || hostname() || 'localhost';
  const gang = joins && findGang(env);
  if (typeof joins === 'object') {
    // The daemon of an `mpirun` stands for its node, and is no task of the user's.
    return { job: joins.job, guestOf: joins.starter, host, task: startsRanks(program) ? undefined : gang?.task, slurm };
  }
  const seed = gang && `${gang.key} ${takeTurn(gang, startsRanks(readStat(process.ppid)?.name ?? ''))}`;
  // One task asks for all.
  const limited = slurm && !gang?.task.index ? withLimits(slurm, env) : slurm;
  return { job: nameJob(slurm, seed), host, task: gang?.task, slurm: limited };
}
