// Which cards a job was given, by its environment.
import type { CardReading } from './reading.ts';

/** The pool sets it for each job on a host with cards: to the job's own, or to "none". */
const GRANT_VARIABLE = 'SCANSION_GPUS';
export const VISIBLE_VARIABLE = 'CUDA_VISIBLE_DEVICES';

export interface Grant {
  /** Numbers, UUIDs, or their beginnings. */
  names: string[];
  /** Whether a launcher keeps them for the job. Otherwise a person only chose them. */
  isReserved: boolean;
}

/** Numbers, since some launchers of models cannot read a UUID there. */
export const variablesGranting = (cards: Pick<CardReading, 'uuid' | 'index'>[]) => ({
  [GRANT_VARIABLE]: cards.map(({ uuid }) => uuid).join() || 'none',
  [VISIBLE_VARIABLE]: cards.map(({ index }) => index).join(),
  CUDA_DEVICE_ORDER: 'PCI_BUS_ID',
});

const listOf = (text: string) => text.split(',').map((name) => name.trim());

/** `read` gives a variable's value, which is empty if it is not set. */
export function grantIn(read: (variable: string) => string): Grant {
  const [pool, visible, condor] = [read(GRANT_VARIABLE), read(VISIBLE_VARIABLE), read('_CONDOR_AssignedGPUs')];
  if (pool) return { names: listOf(pool), isReserved: true };
  // These two name every card of the grant, where a script may since have hidden some. HTCondor's may read CUDA0.
  if (condor) return { names: listOf(condor.replaceAll('CUDA', '')), isReserved: true };
  // Slurm's own numbers are of the whole node, and CUDA's are of the cards that the job's cgroup shows.
  const isSlurms = ['SLURM_STEP_GPUS', 'SLURM_JOB_GPUS', 'SLURM_GPUS_ON_NODE'].some(read);
  return { names: visible ? listOf(visible) : [], isReserved: isSlurms };
}

/** As CUDA reads such a list: it ends at the first name that is no card's. */
export function cardsNamed<Card extends Pick<CardReading, 'uuid' | 'index'>>(names: string[], cards: Card[]): Card[] {
  const named = new Set<Card>();
  for (const name of names) {
    const fits = ({ uuid, index }: Card) =>
      /^\d+$/.test(name) ? index === Number(name) : /^(GPU|MIG)-./.test(name) && uuid.startsWith(name);
    const card = cards.find(fits);
    if (!card) break;
    named.add(card);
  }
  return [...named];
}
