// Which job a starter belongs to, and where it stands in it.
import { createHash, randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { readStat } from '@scansion/procfs';
import type { JobIdentity } from '@scansion/protocol';
import { findLauncher, startsRanks } from './drivers/mpi/launchers.ts';
import { findGang, takeTurn } from './gang.ts';
import { LAUNCHERS } from './launchers/list.ts';

/** Without the letters that are mistaken for digits. */
const ID_LETTERS = '0123456789abcdefghjkmnpqrstvwxyz';

/** The starters that were launched beside it, or the job that launched its step. By default it stands alone. */
export type Joining = 'gang' | Pick<JobIdentity, 'job' | 'starter'>;

/** The same seed gives the same id. */
export function makeId(length: number, seed?: string): string {
  const bytes = seed === undefined ? randomBytes(length) : createHash('sha256').update(seed).digest();
  return Array.from(bytes.subarray(0, length), (byte) => ID_LETTERS[byte % ID_LETTERS.length]).join('');
}

const findAllocation = () => LAUNCHERS.map((launcher) => launcher.recognise(process.env)).find(Boolean);

/** As its launcher knows it. */
export const findHost = () => findAllocation()?.host || hostname() || 'localhost';

/** Who the starter of a launcher's order is. Each start of one order has an id of its own. */
export function identifyStart(order: string): Pick<JobIdentity, 'starter' | 'start'> {
  const number = findAllocation()?.startNumber;
  return number === undefined ? { starter: order } : { starter: `${order}-${makeId(6)}`, start: { of: order, number } };
}

/** The command that runs this one as each task of the allocation, unless it starts its tasks itself. */
export const asTasks = (argv: string[]) =>
  findLauncher(argv) ? argv : [...(findAllocation()?.taskLauncher ?? []), ...argv];

export const allottedCoresOf = (identity: JobIdentity) =>
  LAUNCHERS.map((launcher) => launcher.coresOf?.(identity)).find(Boolean);

export function findPlace(program: string, joins?: Joining): Partial<JobIdentity> & Pick<JobIdentity, 'job' | 'host'> {
  const [allocation, host] = [findAllocation(), findHost()];
  const gang = joins && findGang(process.env);
  if (typeof joins === 'object') {
    // The daemon of an `mpirun` stands for its node, and is no task of the user's.
    const task = startsRanks(program) ? undefined : gang?.task;
    return { job: joins.job, guestOf: joins.starter, host, task, ...allocation?.describe(false) };
  }
  const seed = gang && `${gang.key} ${takeTurn(gang, startsRanks(readStat(process.ppid)?.name ?? ''))}`;
  const job = allocation?.idPrefix ? `${allocation.idPrefix}-${makeId(6, seed)}` : makeId(10, seed);
  return { job, host, task: gang?.task, ...allocation?.describe(!gang?.task.index) };
}
