// Runs one job on this host, from creating it to its last frame.

import { setTimeout as delay } from 'node:timers/promises';
import { readStat } from '@scansion/procfs';
import { type Demand, type Frame, messageOf } from '@scansion/protocol';
import type { Steps } from './launchers/launcher.ts';
import { confine, type JobCgroup, removeCgroup } from './limits/cgroups.ts';
import { OomWitness } from './limits/oom.ts';
import type { Launch } from './monitor/meter.ts';
import { allottedCoresOf } from './place.ts';
import { CannotRun, type Executable } from './process/command.ts';
import { ProcessControl } from './process/control.ts';
import { keepToCpus, readCpus } from './process/cpu-mask.ts';
import { Family } from './process/family.ts';
import { changeVariable } from './process/inheritance.ts';
import { captureOutput } from './process/output.ts';
import { addToPythonPath, offerPythonClient } from './process/python.ts';
import { SignalRelay } from './process/signals.ts';
import { offerNodeAgent } from './profile/offer.ts';
import { Toolbox } from './tools/toolbox.ts';
import { type Account, type RecordState, Watch, type WatchOptions } from './watch.ts';

/** Reporting begins once the program has started, or after this long if a tool has stopped it on the way. */
const EXEC_MS = 100;
const OUT_OF_MEMORY = 'The kernel killed a process of the job for lack of memory.';

/** What an agent adds to a run. The starter's standard error is then kept for its own words. */
interface PoolTerms {
  /** To be made for the job. The starter stays outside them. */
  cgroups: JobCgroup[];
  /** Hands on the files that are to be fetched. Its answer goes into the job's last frame. */
  afterExit?(run: { isWanted: boolean; isAskedToEnd(): boolean }): Promise<NonNullable<Frame['end']>['fetched']>;
}

export interface StarterOptions extends WatchOptions, Omit<Launch, 'argv'> {
  pool?: PoolTerms;
  steps?: Steps;
  executable: Executable;
  /** The argument list of each tool to start beside the job. */
  tools: string[][];
}

export interface Ending {
  code: number;
  signal: number | null;
  outOfMemory: boolean;
  demand: Demand | undefined;
  record: RecordState;
  account: Account;
}

/** Rejects if it cannot get as far as creating the job. */
export async function runJob(options: StarterOptions): Promise<Ending> {
  const { identity, inheritance, warn, pool } = options;
  // Without a cgroup, nothing would stop the affinity knob from taking the CPUs of other jobs.
  if (allottedCoresOf(identity)) keepToCpus(readCpus([process.pid]));
  const family = new Family();
  const relay = new SignalRelay(family, inheritance.ignoresHangup);
  const control = new ProcessControl(family, inheritance);
  const watch = new Watch(control, options);
  const { host } = watch;
  const keepOutput = (text: string) => host.frames.addOutput(text);
  const output = identity.capturesOutput ? captureOutput(family, keepOutput, pool !== undefined) : undefined;
  if (output) host.streams = output.streams;
  await watch.listen();
  // Tools are no part of the job. They get none of its probes, and the Python client whatever they are.
  const forTools = { ...inheritance };
  addToPythonPath(forTools, options.probes.python);
  const tools = new Toolbox({ host, family, control, environment: forTools.environment, warn });
  changeVariable(inheritance, 'SCANSION_JOB', () => identity.job);
  const { slots, probes } = options;
  const startMonitor = await watch.prepareMonitor(family, { argv: identity.command, inheritance, slots, probes });
  offerNodeAgent(inheritance, host.listener?.directory, probes.nodeAgent);
  offerPythonClient(inheritance, probes.python, identity.command);

  const cgroups = pool?.cgroups ?? [];
  const oom = new OomWitness(cgroups.map(({ path }) => path));
  control.onCreated = (pid) => {
    for (const text of confine(pid, cgroups)) host.frames.addOwnEvent({ kind: 'limit-not-enforced', text });
  };

  let cancelling: Promise<void> | undefined;
  let askToEnd = () => {};
  const askedToEnd = new Promise<void>((resolve) => {
    askToEnd = resolve;
  });
  let isAskedToEnd = false;
  void askedToEnd.then(() => {
    isAskedToEnd = true;
  });
  const failToStart = (error: unknown) => {
    warn(messageOf(error));
    return { code: error instanceof CannotRun ? error.exitCode : 126, signal: null };
  };
  const supervise = async () => {
    const { pid, exit } = await control.create(options.executable, host.listener, host.streams);
    const main = readStat(pid) ?? { pid, startTicks: -1 };
    oom.follow(main);
    relay.onEnding = () => {
      askToEnd();
      // A paused job could not act on Ctrl-C.
      void host.continue();
    };
    relay.forwardTo(main);
    host.onCancel = () => {
      askToEnd();
      cancelling ??= control.terminate(main);
      host.context.put('paused', false);
    };
    await startMonitor(pid);
    await tools.start(options.tools, main, Promise.race([askedToEnd, exit]));
    watch.startClock();
    const released = control.release(pid);
    const ended = released.then(() => exit, failToStart);
    await Promise.race([released.catch(() => {}), delay(EXEC_MS)]);
    return { ended };
  };
  const { ended } = await supervise().catch((error) => ({ ended: failToStart(error) }));
  watch.report();
  const exit = await ended;
  const outOfMemory = oom.conclude(exit.code) && !cancelling;
  await cancelling;

  let { code } = exit;
  let demand: Demand | undefined;
  const record = await watch.finish(async () => {
    const isWhole = options.steps?.close() ?? true;
    const fault = await output?.drain(askedToEnd);
    if (fault) {
      // The job's own write would have failed, had it not gone to our pipe.
      warn(`Some of the job's output was lost: ${fault.message}`);
      code ||= 1;
    }
    host.context.put('exitCode', code);
    await tools.finish();
    if (outOfMemory) host.frames.addOwnEvent({ kind: 'out-of-memory', text: OUT_OF_MEMORY });
    demand = isWhole ? watch.demand : undefined;
    const cancelled = Boolean(cancelling);
    const fetched = await pool?.afterExit?.({ isWanted: !cancelled, isAskedToEnd: () => isAskedToEnd });
    return { exitCode: code, cancelled, demand, fetched, ...(outOfMemory && { outOfMemory }) };
  });
  for (const { path } of cgroups) removeCgroup(path);
  return { code, signal: exit.signal, outOfMemory, demand, record, account: watch.account };
}
