// The starter of a submitted job. Its launcher runs this, and names the launch's record in the environment.

import { basename, dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { causeOf, expandHome } from '@scansion/agent/job-files';
import { LAUNCH_VARIABLE, LaunchFiles, type LaunchRecord } from '@scansion/agent/records';
import { tell } from '@scansion/client/terminal';
import { variablesGranting } from '@scansion/gpu';
import { attempt } from '@scansion/procfs';
import { maskSpec, messageOf, Refusal, TUNABLE_VARIABLE } from '@scansion/protocol';
import type { StarterOptions } from '@scansion/starter';
import { loadStarter } from '../watching.ts';
import { startJob } from './run.ts';

/** Returns why it could not. */
function enter(path: string): string | undefined {
  try {
    process.chdir(expandHome(path));
    return undefined;
  } catch (error) {
    return causeOf(error);
  }
}

/** The order stays on disk until the job has ended, and only this start needs its secrets. */
function maskOrder(files: LaunchFiles, record: LaunchRecord): void {
  const order = maskSpec(record.order);
  if (!isDeepStrictEqual(order, record.order)) attempt(() => files.save({ ...record, order }));
}

export async function launch(): Promise<never> {
  const path = process.env[LAUNCH_VARIABLE];
  if (!path) throw new Refusal('bad-input', 'Only an agent runs this. To send a job to the pool, use scansion submit.');
  const starter = await loadStarter('launch');
  const inheritance = starter.takeInheritance();
  const files = new LaunchFiles(dirname(path), basename(path));
  const record = files.load();
  // With no agent between, the launcher chose the host, and has bound the job to its CPUs.
  if (record?.server) record.host = starter.findHost();
  // Another starter has this job, or has had it.
  if (!record || !files.claim('self')) return starter.exitNow(1);
  maskOrder(files, record);

  const { order, host, cpus, cgroups, server } = record;
  if (!server) starter.keepToCpus(cpus);
  const recordTo = record.recordTo && `${resolve(record.recordTo)}/`;
  const moved = order.files && new (await import('../launch-files.ts')).LaunchedFiles(record);
  const problem = enter(order.directory?.path ?? moved?.scratch ?? '~');
  // A service's user may have no home, and a job with no directory then stays in the root.
  if (problem && order.directory) {
    tell(`Cannot enter ${order.directory.path} on ${host}: ${problem}. Make the folder there, or name another.`);
    return starter.exitNow(126);
  }
  const directory = process.cwd();
  await moved?.receive(directory).catch((error) => {
    tell(`Its files did not arrive on ${host}. ${messageOf(error)}`);
    moved.clear();
    starter.exitNow(126);
  });
  starter.changeVariable(inheritance, 'PWD', () => process.cwd());

  // The job's own variables must not take it to another job's card.
  const env = { ...order.env, ...(order.cards && variablesGranting(order.cards)) };
  for (const [name, value] of Object.entries(env)) starter.changeVariable(inheritance, name, () => value);
  // The program is looked for on the job's own path.
  if (order.env?.PATH) process.env.PATH = order.env.PATH;
  const { name, labels, auto, tasks = 1 } = order;
  const argv = tasks > 1 ? starter.asTasks(order.command) : order.command;
  const tunable = order.env?.[TUNABLE_VARIABLE] === '1';
  const described = starter.describeJob({
    argv,
    name,
    labels,
    auto,
    flags: tunable ? ['--tunable'] : [],
    capturesOutput: true,
  });
  const memoryLimitBytes = order.limits.memoryBytes || undefined;
  // A scratch folder is new each time, and would make every run unlike the last.
  const place = moved && !order.directory && { directory: order.files?.directory ?? '', inputs: undefined };
  const identity = {
    ...described,
    ...place,
    job: order.job,
    ...starter.identifyStart(order.starter),
    host,
    memoryLimitBytes,
  };
  const pool: StarterOptions['pool'] = {
    cgroups,
    afterExit: moved && (({ isWanted, isAskedToEnd }) => moved.handOn(directory, isWanted, isAskedToEnd)),
  };
  const words = argv.map((word) => Buffer.from(word));
  return startJob(
    starter,
    { identity, inheritance, words, pool },
    { quiet: true, startsServer: false, server, record: recordTo, tool: order.tools, set: order.knobs, tunable },
  );
}
