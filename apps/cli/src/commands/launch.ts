// The starter of a pool job. An agent or Slurm runs this, and names the launch's record in the environment.
import { homedir, hostname } from 'node:os';
import { basename, dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { LAUNCH_VARIABLE, LaunchFiles, type LaunchRecord } from '@scansion/agent/records';
import { type JobEvent, LIMITS, Refusal } from '@scansion/protocol';
import { tell } from '../terminal.ts';
import { loadStarter } from '../watching.ts';
import { startJob } from './run.ts';

/** Returns why it could not. */
function enter(path: string): string | undefined {
  try {
    process.chdir(path);
    return undefined;
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    return getSystemErrorMap().get(errno)?.[1] ?? message;
  }
}

/** Returns what went wrong with the folder that was asked for. One that is not required gives way to the home. */
function enterDirectory({ order: { directory }, host }: LaunchRecord): string | undefined {
  // A relative path starts from here. A service's user may have no home, and the job then stays in the root.
  enter(homedir());
  const reason = directory && enter(directory.path);
  return reason ? `Cannot enter ${directory.path} on ${host}: ${reason}.` : undefined;
}

export async function launch(): Promise<never> {
  const path = process.env[LAUNCH_VARIABLE];
  if (!path) throw new Refusal('bad-input', 'Only an agent runs this. To send a job to the pool, use scansion submit.');
  const starter = await loadStarter('launch');
  const inheritance = starter.takeInheritance();
  const files = new LaunchFiles(dirname(path), basename(path));
  const record = files.load();
  // Slurm chose the node, and has bound the job to its CPUs.
  if (record?.server) record.host = process.env.SLURMD_NODENAME ?? hostname();
  // Another starter has this job, or has had it.
  if (!record || !files.claim('self')) return starter.exitNow(1);

  const { order, host, cpus, cgroups, server } = record;
  if (!server) starter.keepToCpus(cpus);
  const events: JobEvent[] = [];
  const problem = enterDirectory(record);
  if (problem && order.directory?.required) {
    tell(`${problem} Make the folder there, or name another.`);
    return starter.exitNow(126);
  }
  if (problem) {
    events.push({ kind: 'directory', text: `${problem} The job runs in ${process.cwd()}.`.slice(-LIMITS.textLength) });
  }
  starter.changeVariable(inheritance, 'PWD', () => process.cwd());

  const { command: argv, name, labels, auto } = order;
  const described = starter.describeJob({ argv, name, labels, auto, capturesOutput: true });
  const identity = { ...described, job: order.job, starter: order.starter, host };
  const words = argv.map((word) => Buffer.from(word));
  return startJob(
    starter,
    { identity, inheritance, words, pool: { cgroups, events } },
    { quiet: true, startsServer: false, server, tool: order.tools },
  );
}
