import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { call } from '@scansion/client/api';
import { print, printJson, tell } from '@scansion/client/terminal';
import { readBootId } from '@scansion/procfs';
import {
  formatBytes,
  formatCount,
  type JobSpec,
  LIMITS,
  launcherOf,
  type Match,
  messageOf,
  Refusal,
  type SubmitRequest,
  type Submitted,
  sharesFiles,
  TUNABLE_VARIABLE,
} from '@scansion/protocol';
import { ensureHomeServer } from '../autostart.ts';
import { describeMatch } from '../match-text.ts';

interface SubmitOptions {
  file?: string;
  name?: string;
  cores?: number;
  memory?: number;
  directory?: string;
  require?: string[];
  rank?: string;
  benchmark?: string;
  label?: Record<string, string>;
  env?: Record<string, string>;
  set?: Record<string, number>;
  auto?: boolean;
  tunable?: boolean;
  tool?: string[][];
  send?: string[];
  fetch?: string[];
  gpus?: string;
  nodes?: number;
  tasks?: number;
  on: string;
  partition?: string;
  time?: string;
  account?: string;
  qos?: string;
  constraint?: string;
  reservation?: string;
  gres?: string;
  dryRun?: boolean;
  json?: boolean;
}

const SOURCES = { request: 'as asked', model: 'from earlier runs', default: 'by default', retry: 'raised' };

function readJobFile(path: string): { name: string; text: string } {
  try {
    if (statSync(path).size > LIMITS.jobFileBytes) throw new Error(`it is over ${formatBytes(LIMITS.jobFileBytes)}`);
    return { name: path.slice(-LIMITS.nameLength), text: readFileSync(path, 'utf8') };
  } catch (error) {
    throw new Refusal('bad-input', `Cannot read the job file ${path}: ${messageOf(error)}.`);
  }
}

function describeAllocation({ allocation: { cores, coresFrom, memoryBytes, memoryFrom }, match }: Submitted): string {
  const memory =
    match.batch && memoryBytes === 0
      ? `${match.batch.title}'s default memory`
      : `${formatBytes(memoryBytes)} ${SOURCES[memoryFrom]}`;
  return `${formatCount(cores, 'core')} ${SOURCES[coresFrom]}, and ${memory}`;
}

const isInHome = (path: string) => /^~(\/|$)/.test(path);

function findOwnDirectory(): string {
  try {
    return process.cwd();
  } catch {
    throw new Refusal('bad-input', 'The current directory has been removed. Change to one that exists.');
  }
}

function costSoFar(): SubmitRequest['cost'] {
  const { user, system } = process.cpuUsage();
  return { bootId: readBootId(), cpuSeconds: (user + system) / 1e6 };
}

/** For a job that waits, or would, for want of its directory. */
function adviseOnDirectory({ chosen, hosts }: Match, directory: string): string[] {
  const isLacked = !chosen && hosts.some(({ failures }) => failures.some(({ filter }) => filter === 'directory'));
  return isLacked ? [`The job's directory is ${directory}. Make it on a host, or name another with --directory.`] : [];
}

export async function submit(argv: string[], options: SubmitOptions): Promise<void> {
  const { name, cores, memory, require, rank, benchmark, label: labels, auto, dryRun = false } = options;
  if (argv.length === 0 && options.file === undefined) {
    throw new Refusal('bad-input', 'Give a command or a job file, as in: scansion submit --cores 2 -- make -j2');
  }
  const { on, partition, time, account, qos, constraint, reservation, gres } = options;
  const slurm = { partition, time, account, qos, constraint, reservation, gres };
  const [stray] = Object.entries(slurm).find(([, value]) => value !== undefined) ?? [];
  if (on !== 'slurm' && launcherOf(on) !== 'peer' && stray)
    throw new Refusal('bad-input', `Only Slurm knows --${stray}. Add --on slurm.`);
  const from = findOwnDirectory();
  const file = options.file === undefined ? undefined : readJobFile(options.file);
  const command = argv.length > 0 ? argv : undefined;
  const directory =
    options.directory === undefined || isInHome(options.directory)
      ? options.directory
      : resolve(from, options.directory);
  const job = {
    command,
    name,
    directory,
    cores,
    memory: memory && `${memory} B`,
    require,
    rank,
    benchmark,
    labels,
    auto,
  };
  const request: SubmitRequest = {
    job: {
      ...job,
      tools: options.tool,
      env: options.tunable ? { ...options.env, [TUNABLE_VARIABLE]: '1' } : options.env,
      knobs: options.set,
      ...{ send: options.send, fetch: options.fetch, gpus: options.gpus, nodes: options.nodes, tasks: options.tasks },
      slurm,
    },
    file,
    from,
  };
  await ensureHomeServer();
  // Only the server reads a job, and only this side can see the files that it names.
  const isPlain = !file && !options.send && !options.fetch && sharesFiles(on);
  const spec = isPlain ? undefined : await call('POST', ['specs'], { job: request.job, file });
  const { describeInputs } = await import('@scansion/starter/inputs');
  const place = spec?.directory ?? directory ?? from;
  const inputs = isInHome(place) ? undefined : describeInputs(spec?.command ?? argv, place);
  const post = (more: Partial<SubmitRequest>) =>
    call('POST', ['jobs'], { ...request, inputs, cost: costSoFar(), on, dryRun, ...more });
  const submitted = spec ? await submitWithFiles(spec, { ...request, on, dryRun }, from, post) : await post({});
  for (const warning of submitted.warnings) tell(warning);
  if (options.json) return printJson(submitted);
  const { id, match } = submitted;
  const { batch, domains } = match;
  const needs = `It needs ${describeAllocation(submitted)}.`;
  const summaries = [...new Set([domains?.summary ?? match.summary, match.summary])];
  const advice = adviseOnDirectory(match, place);
  if (id === null) return print(...summaries, needs, ...advice, ...(batch?.request ?? []), '', ...describeMatch(match));
  tell([needs, ...summaries, ...advice].join(' '));
  if (batch) tell(`It is ${batch.title}'s job ${batch.jobId}: ${batch.request.join('; ').slice(0, LIMITS.textLength)}`);
  print(id);
}

async function submitWithFiles(
  spec: JobSpec,
  { job, on = '', dryRun }: SubmitRequest,
  from: string,
  post: (more: Partial<SubmitRequest>) => Promise<Submitted>,
): Promise<Submitted> {
  const { pathsToSend, sendFiles, withProof } = await import('../job-files.ts');
  const send = pathsToSend(spec, on);
  const more = { job: { ...job, send }, sent: await sendFiles(send, from, dryRun) };
  return spec.fetch && !dryRun ? withProof(from, (proof) => post({ ...more, proof })) : post(more);
}
