// Hands a launch to Slurm. The batch script is the same for every job, and is told only where the order lies. So no
// word of a job can become a directive, and neither the command nor the ticket shows in squeue, scontrol or a script.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LAUNCH_VARIABLE, LaunchFiles } from '@scansion/agent/records';
import { type LaunchOrder, Refusal, type SlurmPartition } from '@scansion/protocol';
import { EXACT_EXEC } from '@scansion/starter/exact-exec';
import type { Address, LauncherContext } from '../launcher.ts';
import { askSlurm } from './client.ts';

/** A plain `sh` would drop the functions that the server's shell exported, such as `module`. */
const SCRIPT = `#!/bin/bash -p
${EXACT_EXEC}
export SCANSION_HOME="$1" ${LAUNCH_VARIABLE}="$2\${5:+-$SLURM_ARRAY_TASK_ID}"
scansion_exec "$3" "$4" launch
`;
const TOKEN_NAME = 'slurm-jobs';
const TICKET_SECONDS = 365 * 24 * 3600;

/** A line break in a name would break the listings of everyone on the cluster. */
export const slurmNameOf = (name: string) => name.replace(/\p{Cc}/gu, ' ');

/** Slurm reads % in a file's name. */
const literally = (path: string) => path.replaceAll('%', '%%');

/** One task on one node, unless the job says how many tasks it has. */
const withSize = (flags: string[]) =>
  flags.some((flag) => flag.startsWith('--ntasks=')) ? flags : ['--nodes=1', '--ntasks=1', ...flags];

/** One at a time, as a sweep's runs share their directory and must not slow each other. */
export const arrayFlag = (count: number) => `--array=0-${count - 1}%1`;

export class Sbatch {
  readonly directory: string;
  /** It is known once the server listens. */
  address: Address = { url: '' };
  readonly #context: LauncherContext;
  #script: string | undefined;

  constructor(context: LauncherContext) {
    this.#context = context;
    this.directory = join(context.site.home, 'slurm', 'launches');
  }

  files(starter: string): LaunchFiles {
    return new LaunchFiles(this.directory, starter);
  }

  /** Only the user can read the order. Its ticket lets a starter report, and nothing else. */
  async save(order: LaunchOrder): Promise<void> {
    const token = await this.#context.tokens.runnerTicket(TOKEN_NAME, TICKET_SECONDS);
    this.#prepare();
    const files = this.files(order.starter);
    files.save({
      order,
      host: '',
      cpus: [],
      cgroups: [],
      server: { ...this.address, token },
      archives: this.#context.transfers.archives.pathsOf(order.job),
    });
    files.readLastWords();
  }

  /** Throws if Slurm would refuse these flags. */
  async test(flags: string[], partitions: SlurmPartition[]): Promise<void> {
    await askSlurm('sbatch', ['--test-only', ...withSize(flags), this.#prepare()], partitions);
  }

  /**
   * Answers with Slurm's id. It is safe to repeat, since only one starter can claim an order.
   * With a `count`, it sends an array: the order is its first, and the starters are named STEM-0, STEM-1 and so on.
   */
  async send(order: LaunchOrder, flags: string[], partitions: SlurmPartition[], count?: number): Promise<string> {
    const { job, name } = order;
    const starter = count ? order.starter.replace(/-0$/, '') : order.starter;
    const { home, commandPath } = this.#context.site;
    const own = [
      ...['--parsable', '--no-requeue', '--export=ALL', '--open-mode=append'],
      ...[`--job-name=${slurmNameOf(name)}`, `--comment=scansion:${job}`, `--chdir=${this.directory}`],
      ...['--output=/dev/null', `--error=${literally(join(this.directory, starter))}${count ? '-%a' : ''}.stderr`],
      ...(count ? [arrayFlag(count)] : []),
    ];
    const script = [
      this.#prepare(),
      home,
      join(this.directory, starter),
      process.execPath,
      commandPath,
      ...(count ? ['array'] : []),
    ];
    const answer = await askSlurm('sbatch', [...own, ...withSize(flags), ...script], partitions);
    const id = /^\d+(?=;|$)/m.exec(answer)?.[0];
    if (id) return id;
    throw new Refusal(
      'unavailable',
      `sbatch printed no job id, but "${answer.trim().slice(0, 200)}". Check that it is Slurm's own.`,
    );
  }

  #prepare(): string {
    if (this.#script) return this.#script;
    const path = join(this.#context.site.home, 'slurm', 'job.sh');
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.new`, SCRIPT);
    renameSync(`${path}.new`, path);
    this.#script = path;
    return path;
  }
}
