// The steps that a job launches are Slurm's children, not its own. So each of their tasks gets a starter, which joins the job.
// `mpirun` reaches other nodes through `srun` too.

import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { JobIdentity } from '@scansion/protocol';
import { findLauncher } from '../../drivers/mpi/launchers.ts';
import { locate } from '../../process/command.ts';
import { changeVariable, type Inheritance } from '../../process/inheritance.ts';
import type { Steps } from '../launcher.ts';
import { srunScript } from './srun-script.ts';

/** It is a private file, since a token must show in no command line, and in no job's environment. */
interface Invitation extends Pick<JobIdentity, 'job' | 'starter' | 'name' | 'labels' | 'max'> {
  variables: Record<string, string | undefined>;
  /** The file or folder of `--record`. */
  record: string | undefined;
}

interface StepsRequest extends Pick<Invitation, 'variables' | 'record'> {
  identity: JobIdentity;
  inheritance: Inheritance;
  /** A folder that the other nodes see too, and our own command. */
  cache: string;
  command: string;
}

/** Call it before the job's command is looked for. Undefined if the job shows no sign of launching steps. */
export function inviteSteps({
  identity,
  inheritance,
  variables,
  record,
  cache,
  command,
}: StepsRequest): Steps | undefined {
  const { job, starter, name, labels, max, slurm, guestOf, task } = identity;
  const wish = process.env.SCANSION_STEPS;
  if (!slurm || guestOf || task || wish === '0' || cache.includes(delimiter)) return undefined;
  if ((wish !== '1' && !findLauncher(identity.command)) || !locate('srun')) return undefined;
  try {
    mkdirSync(cache, { recursive: true, mode: 0o700 });
    const directory = mkdtempSync(join(cache, 'steps-'));
    const path = join(directory, 'invitation');
    writeFileSync(path, JSON.stringify({ job, starter, name, labels, max, variables, record } satisfies Invitation), {
      mode: 0o600,
    });
    writeFileSync(join(directory, 'srun'), srunScript(directory, [path, process.execPath, command]), { mode: 0o700 });
    changeVariable(inheritance, 'PATH', (old) => directory + delimiter + old);
    process.env.PATH = directory + delimiter + process.env.PATH;
    return {
      close() {
        const isWhole = !existsSync(join(directory, 'unmeasured'));
        rmSync(directory, { recursive: true, force: true });
        return isWhole;
      },
    };
  } catch {
    // The home cannot be written to, which the spool reports.
    return undefined;
  }
}

/** If this starter was invited to join a job, takes on the job's way to the server, and answers with the job. */
export function acceptInvitation(): Omit<Invitation, 'variables'> | undefined {
  const path = process.env.SCANSION_INVITATION;
  if (!path) return undefined;
  try {
    const { variables, ...job }: Invitation = JSON.parse(readFileSync(path, 'utf8'));
    Object.assign(process.env, variables);
    return job;
  } catch {
    // The job has just ended, and left this step running.
    return undefined;
  }
}
