// Hands a launch to Slurm. The batch script is the same for every job, and is told only where the order lies. So no
// word of a job can become a directive, and neither the command nor the ticket shows in squeue, scontrol or a script.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LAUNCH_VARIABLE, LaunchFiles } from '@scansion/agent/records';
import { type LaunchOrder, Refusal, type SlurmPartition } from '@scansion/protocol';
import { EXACT_EXEC } from '@scansion/starter/exact-exec';
import type { Tokens } from '../../access/tokens.ts';
import type { Site } from '../launcher.ts';
import { askSlurm } from './client.ts';

/** A plain `sh` would drop the functions that the server's shell exported, such as `module`. */
const SCRIPT = `#!/bin/bash -p
${EXACT_EXEC}
export SCANSION_HOME="$1" ${LAUNCH_VARIABLE}="$2"
scansion_exec "$3" "$4" launch
`;
const TOKEN_NAME = 'slurm-jobs';
const TICKET_SECONDS = 365 * 24 * 3600;

/** A line break in a name would break the listings of everyone on the cluster. */
export const slurmNameOf = (name: string) => name.replace(/\p{Cc}/gu, ' ');

/** Slurm reads % in a file's name. */
const literally = (path: string) => path.replaceAll('%', '%%');

export class Sbatch {
  readonly directory: string;
  /** Where the nodes reach the server. It is known once the server listens. */
  url = '';
  readonly #site: Site;
  readonly #tokens: Tokens;
  #script: string | undefined;

  constructor(site: Site, tokens: Tokens) {
    this.#site = site;
    this.#tokens = tokens;
    this.directory = join(site.home, 'slurm', 'launches');
  }

  files(starter: string): LaunchFiles {
    return new LaunchFiles(this.directory, starter);
  }

  /** Only the user can read the order. Its ticket lets a starter report, and nothing else. */
  async save(order: LaunchOrder): Promise<void> {
    const token = await this.#tokens.runnerTicket(TOKEN_NAME, TICKET_SECONDS);
    this.#prepare();
    const files = this.files(order.starter);
    files.save({ order, host: '', cpus: [], cgroups: [], server: { url: this.url, token } });
    files.readLastWords();
  }

  /** Throws if Slurm would refuse these flags. */
  async test(flags: string[], partitions: SlurmPartition[]): Promise<void> {
    await askSlurm('sbatch', ['--test-only', '--nodes=1', '--ntasks=1', ...flags, this.#prepare()], partitions);
  }

  /** Answers with Slurm's id. It is safe to repeat, since only one starter can claim an order. */
  async send({ job, starter, name }: LaunchOrder, flags: string[], partitions: SlurmPartition[]): Promise<string> {
    const { home, commandPath } = this.#site;
    const own = [
      ...['--parsable', '--nodes=1', '--ntasks=1', '--no-requeue', '--export=ALL', '--open-mode=append'],
      ...[`--job-name=${slurmNameOf(name)}`, `--comment=scansion:${job}`, `--chdir=${this.directory}`],
      ...['--output=/dev/null', `--error=${literally(join(this.directory, `${starter}.stderr`))}`],
    ];
    const script = [this.#prepare(), home, join(this.directory, starter), process.execPath, commandPath];
    const answer = await askSlurm('sbatch', [...own, ...flags, ...script], partitions);
    const id = /^\d+(?=;|$)/m.exec(answer)?.[0];
    if (id) return id;
    throw new Refusal(
      'unavailable',
      `sbatch printed no job id, but "${answer.trim().slice(0, 200)}". Check that it is Slurm's own.`,
    );
  }

  #prepare(): string {
    if (this.#script) return this.#script;
    const path = join(this.#site.home, 'slurm', 'job.sh');
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.new`, SCRIPT);
    renameSync(`${path}.new`, path);
    this.#script = path;
    return path;
  }
}
