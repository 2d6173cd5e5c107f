// The folder of each job that is in HTCondor: all that its file transfer takes to the slot, and all that it brings back.
// The submit file names these files from within that folder, and the command and the ticket are only in the order. So no
// word of a job can become a line of it, and condor_q shows neither.
import { execFile } from 'node:child_process';
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LAUNCH_VARIABLE, LaunchFiles } from '@scansion/agent/records';
import { type LogState, readLog } from '@scansion/pool/condor';
import { attempt } from '@scansion/procfs';
import { formatCommand, type LaunchOrder, Refusal } from '@scansion/protocol';
import type { Address, LauncherContext } from '../launcher.ts';
import { askCondor } from './client.ts';

const TOKEN_NAME = 'condor-jobs';
const TICKET_SECONDS = 365 * 24 * 3600;
export const STARTER = 'scansion-starter.cjs';
const [ORDER, SCRIPT, SENT, OUT, FETCHED] = [
  'scansion',
  'scansion-job.sh',
  'scansion-sent.tar',
  'scansion-out',
  'fetched.tar',
];
export const LAUNCH_ATTRIBUTE = 'ScansionLaunch';

/** HTCondor gives a job no PATH. The server's Node is tried first, in case the slots have it at the same path. */
const script = () => `#!/bin/sh
mkdir -p ${OUT}
export PATH="\${PATH:-/usr/local/bin:/usr/bin:/bin}" SCANSION_HOME="$PWD/scansion-home" ${LAUNCH_VARIABLE}="$PWD/${ORDER}"
for SCANSION_NODE in ${formatCommand([process.execPath])} node nodejs; do
  export SCANSION_NODE
  command -v "$SCANSION_NODE" >/dev/null && exec "$SCANSION_NODE" ${STARTER} launch
done
echo "The slot has no Node. Install 20.19 or later on the pool's execute machines." >&2
exit 127
`;

function submitFile({ starter, name, job, files }: LaunchOrder, request: string[]): string {
  const lines = [
    'universe = vanilla',
    `executable = ${SCRIPT}`,
    `transfer_input_files = ${STARTER}, ${ORDER}.order${files?.sentBytes ? `, ${SENT}` : ''}`,
    `transfer_output_files = ${OUT}`,
    'should_transfer_files = YES',
    // So the recording of an evicted attempt goes along to the next.
    'when_to_transfer_output = ON_EXIT_OR_EVICT',
    `error = ${ORDER}.stderr`,
    'log = events.xml',
    'log_xml = true',
    'notification = never',
    `batch_name = ${name.replace(/[^\w.-]+/g, '_')}`,
    `+ScansionJob = "${job}"`,
    `+${LAUNCH_ATTRIBUTE} = "${starter}"`,
  ];
  return [...lines, ...request, 'queue', ''].join('\n');
}

export class Launch {
  readonly id: string;
  readonly folder: string;
  readonly files: LaunchFiles;
  #log: { bytes: number; state: LogState | undefined } | undefined;

  constructor(directory: string, id: string) {
    this.id = id;
    this.folder = join(directory, id);
    this.files = new LaunchFiles(this.folder, ORDER);
  }

  get ageMs(): number {
    return Date.now() - (statSync(this.folder, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  }

  /** The same object, until the log has grown. */
  readLog(): LogState | undefined {
    const path = join(this.folder, 'events.xml');
    const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (bytes > 0 && bytes !== this.#log?.bytes) this.#log = { bytes, state: readLog(readFileSync(path, 'utf8')) };
    return this.#log?.state;
  }

  /** Answers with HTCondor's id. */
  async submit(): Promise<string> {
    const answer = await askCondor('condor_submit', ['-terse', 'job.sub'], this.folder);
    const id = /^\d+\.\d+/m.exec(answer)?.[0];
    if (id) return id;
    throw new Refusal('unavailable', `condor_submit printed no job id, but "${answer.trim().slice(0, 200)}".`);
  }

  get recordings(): string[] {
    const names = attempt(() => readdirSync(join(this.folder, OUT))) ?? [];
    return names.filter((name) => !name.startsWith(FETCHED)).map((name) => join(this.folder, OUT, name));
  }

  moveFetchedTo(path: string): void {
    const archive = join(this.folder, OUT, FETCHED);
    if (existsSync(archive)) renameSync(archive, path);
  }

  /** Without its files, it can never start. */
  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export class Launches {
  /** It is known once the server listens. */
  address: Address = { url: '' };
  readonly #context: LauncherContext;
  readonly #directory: string;
  #starter: Promise<string> | undefined;

  constructor(context: LauncherContext) {
    this.#context = context;
    this.#directory = join(context.site.home, 'condor', 'launches');
  }

  list(): Launch[] {
    return (attempt(() => readdirSync(this.#directory)) ?? []).map((id) => new Launch(this.#directory, id));
  }

  /** Only the user can read the order. Its ticket lets a starter report, and nothing else. */
  async prepare(order: LaunchOrder, request: string[]): Promise<Launch> {
    const { tokens, transfers } = this.#context;
    const server = { ...this.address, token: await tokens.runnerTicket(TOKEN_NAME, TICKET_SECONDS) };
    const launch = new Launch(this.#directory, order.starter);
    const inFolder = (name: string) => join(launch.folder, name);
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    const starter = await this.#packStarter();
    mkdirSync(launch.folder);
    linkSync(starter, inFolder(STARTER));
    if (order.files?.sentBytes) linkSync(transfers.archives.pathsOf(order.job).sent, inFolder(SENT));
    writeFileSync(inFolder(SCRIPT), script(), { mode: 0o700 });
    writeFileSync(inFolder('job.sub'), submitFile(order, request));
    const archives = { sent: SENT, fetched: `${OUT}/${FETCHED}` };
    launch.files.save({ order, host: '', cpus: [], cgroups: [], server, archives, recordTo: `${OUT}/` });
    return launch;
  }

  /** Once for each start of the server, so that it is of this version. A job that waits keeps its own. */
  #packStarter(): Promise<string> {
    const { home, commandPath } = this.#context.site;
    const path = join(home, 'condor', STARTER);
    this.#starter ??= promisify(execFile)(process.execPath, [commandPath, 'starter', '-o', path]).then(
      () => path,
      (error) => {
        this.#starter = undefined;
        throw new Refusal('unavailable', `The server cannot write the light starter. ${error.stderr}`.trim());
      },
    );
    return this.#starter;
  }
}
