// Runs Slurm's commands. No shell reads their arguments, and no token is in their environment, which sbatch hands on.
import { execFile } from 'node:child_process';
import { fixFor, readFailure, type SlurmFailure } from '@scansion/pool/slurm';
import { Refusal, type SlurmPartition } from '@scansion/protocol';
import { givenUmask } from '../../access/umask.ts';

/** Slurm gives up on its controller after about 10 s, and the command line on us after 30. */
const ANSWER_MS = 20_000;
const MOST_BYTES = 256 * 2 ** 20;
const WORDS_CHARS = 600;
/** What would filter a listing, make a command wait, or pass for the context of a job. SBATCH_ACCOUNT and its like stay. */
const UNWANTED =
  /^(SCANSION_|SQUEUE_|SCANCEL_|SCONTROL_|SLURMD_|SLURM_(?!CONF|JWT)|SBATCH_(WAIT|ARRAY_INX|CLUSTERS|EXPORT|INPUT)$)/;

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

function wordsOf(stderr: string): string {
  const lines = stderr.split('\n').map((line) =>
    line
      .replace(/^\w+: (error|fatal): /, '')
      .trim()
      .replace(/\.$/, ''),
  );
  return [...new Set(lines.filter(Boolean))].join('. ').slice(-WORDS_CHARS);
}

/** Answers with what it printed. Throws a Refusal with Slurm's own words, and the fix. */
export function askSlurm(program: string, args: string[], partitions: SlurmPartition[] = []): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !UNWANTED.test(name));
  const env = { ...Object.fromEntries(inherited), SLURM_UMASK: givenUmask() };
  const options = { env, cwd: '/', timeout: ANSWER_MS, killSignal: 'SIGKILL', maxBuffer: MOST_BYTES } as const;
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (error.code === 'ENOENT') {
        const fix = 'Run the server on a login node, install slurm-client, or try one out with: scansion try-slurm';
        return reject(new Refusal('unavailable', `The server has no Slurm (${program}: command not found). ${fix}`));
      }
      const silence = error.killed ? `It did not answer in ${ANSWER_MS / 1000} s` : '';
      const words = wordsOf(`${stderr || stdout}\n${silence}`) || `It exited with status ${error.code}`;
      reject(new SlurmRefusal(program, words, partitions));
    });
  });
}
