// Runs Slurm's commands. sbatch hands their environment on to the job.

import { fixFor, readFailure, type SlurmFailure } from '@scansion/pool/slurm';
import { Refusal, type SlurmPartition } from '@scansion/protocol';
import { givenUmask } from '../../access/umask.ts';
import { runProgram } from '../batch/program.ts';

/** What would filter a listing, make a command wait, or pass for the context of a job. SBATCH_ACCOUNT and its like stay. */
const UNWANTED =
  /^(SQUEUE_|SCANCEL_|SCONTROL_|SLURMD_|SLURM_(?!CONF|JWT)|SBATCH_(WAIT|ARRAY_INX|CLUSTERS|EXPORT|INPUT)$)/;

/** One of Slurm's commands ran, and failed. */
export class SlurmRefusal extends Refusal {
  readonly failure: SlurmFailure;

  constructor(program: string, words: string, partitions: SlurmPartition[]) {
    const failure = readFailure(words);
    super(
      program === 'sbatch' && !failure.isAway ? 'bad-input' : 'unavailable',
      `${program} failed: "${words}". ${fixFor(failure.cause, partitions)}`,
    );
    this.failure = failure;
  }
}

/** Answers with what it printed. Throws a Refusal with Slurm's own words, and the fix. */
export async function askSlurm(program: string, args: string[], partitions: SlurmPartition[] = []): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !UNWANTED.test(name));
  const env = { ...Object.fromEntries(inherited), SLURM_UMASK: givenUmask() };
  const result = await runProgram(program, args, env);
  if (result.kind === 'printed') return result.stdout;
  if (result.kind === 'failed') throw new SlurmRefusal(program, result.words, partitions);
  const fix = 'Run the server on a login node, install slurm-client, or try one out with: scansion try-slurm';
  throw new Refusal('unavailable', `The server has no Slurm (${program}: command not found). ${fix}`);
}
