// Runs one job on this host, from creating it to its last frame.
import { canListChildren, readStat } from '@scansion/procfs';
import { hostFocus, type JobIdentity, messageOf } from '@scansion/protocol';
import { connectInProcess, listenForTools } from '@scansion/tdp';
import { JobHost } from './job-host.ts';
import { Monitor } from './monitor/monitor.ts';
import { prepareMpi } from './mpi/setup.ts';
import { Jobserver } from './patterns/jobserver.ts';
import { CannotRun, type Executable } from './process/command.ts';
import { ProcessControl } from './process/control.ts';
import { Family } from './process/family.ts';
import type { Inheritance } from './process/inheritance.ts';
import { captureOutput } from './process/output.ts';
import { SignalRelay } from './process/signals.ts';
import { offerNodeAgent } from './profile/profiler.ts';
import type { Endpoint } from './uplink/connection.ts';
import { Spool } from './uplink/spool.ts';
import { Uplink } from './uplink/uplink.ts';

/** A job changes most as it starts, and a brief one would otherwise never be seen. */
const EARLY_LOOKS_MS = [100, 300, 600];

export interface StarterOptions {
  identity: JobIdentity;
  executable: Executable;
  inheritance: Inheritance;
  /** The jobserver's slots, if the job is to have one. */
  slots: number | undefined;
  spoolDirectory: string;
  /** Where the MPI probe's source and the Node agent are installed, and where the probe's builds are kept. */
  probes: { mpiSource: string; nodeAgent: string; cache: string };
  /** The server that was asked for by address. Null for the home's own. */
  url: string | null;
  locate(): Endpoint | undefined;
  warn(message: string): void;
}

export interface Ending {
  code: number;
  signal: number | null;
  /** Where the job's record is now. */
  record: 'delivered' | 'spooled' | 'lost';
}

function openSpool({ spoolDirectory, identity, url, warn }: StarterOptions): Spool {
  const header = { version: 1, identity, url, startedAt: Date.now() } as const;
  try {
    return Spool.create(spoolDirectory, header);
  } catch (error) {
    warn(
      `Cannot write to ${spoolDirectory} (${messageOf(error)}). Set SCANSION_HOME to a folder that you can write to.`,
    );
    return Spool.inMemory(header);
  }
}

/** Calls `tick` at each whole second of the job. After a stall it skips ahead, and does not catch up. */
function everySecond(nowSeconds: () => number, tick: () => void): () => void {
  let timer: NodeJS.Timeout;
  const schedule = () => {
    const waitSeconds = Math.floor(nowSeconds() + 1.25) - nowSeconds();
    timer = setTimeout(
      () => {
        schedule();
        tick();
      },
      Math.ceil(waitSeconds * 1000) + 1,
    );
  };
  schedule();
  return () => clearTimeout(timer);
}

export async function runJob(options: StarterOptions): Promise<Ending> {
  const { identity, inheritance, warn } = options;
  const family = new Family();
  const relay = new SignalRelay(family, inheritance.ignoresHangup);
  const control = new ProcessControl(family, inheritance);
  const spool = openSpool(options);
  let uplink: Uplink | undefined;
  let startedAtMs = performance.now();
  const nowSeconds = () => (performance.now() - startedAtMs) / 1000;
  const write = (line: string, isLast: boolean) => {
    const kept = spool.append(line, isLast);
    uplink?.push();
    return kept;
  };
  const sink = { nowSeconds, write, isConnected: () => uplink?.connected === true };
  const host = new JobHost(control, sink, hostFocus(identity.host));
  const output = identity.capturesOutput ? captureOutput(family, (text) => host.frames.addOutput(text)) : undefined;
  if (output) host.streams = output.streams;
  host.listener = await listenForTools(host).catch((error) => {
    warn(`Tools cannot connect to this job (${messageOf(error)}). Set TMPDIR to a folder that you can write to.`);
    return undefined;
  });
  if (!canListChildren()) warn('This kernel has no /proc/PID/task/TID/children, so only the totals are measured.');
  const jobserver = options.slots && host.listener ? new Jobserver(options.slots, host.listener.directory) : undefined;
  jobserver?.offerTo(inheritance, identity.command);
  const farms = { jobserver, maxWorkers: identity.max?.workers };
  const directory = host.listener?.directory;
  const { mpiSource: sourceDirectory, cache: cacheDirectory, nodeAgent } = options.probes;
  const argv = identity.command;
  const mpi = directory
    ? await prepareMpi({ argv, inheritance, directory, sourceDirectory, cacheDirectory })
    : undefined;
  if (directory) offerNodeAgent(inheritance, directory, nodeAgent);
  const settings = { hostName: identity.host, farms, mpi, directory, nowSeconds };
  const monitor = new Monitor(connectInProcess(host.forMonitor()), family, settings);
  host.context.put('job', identity.job);

  let cancelling: Promise<void> | undefined;
  let askToEnd = () => {};
  const askedToEnd = new Promise<void>((resolve) => {
    askToEnd = resolve;
  });
  const supervise = async () => {
    const { pid, exit } = await control.create(options.executable, host.listener, host.streams);
    const main = readStat(pid) ?? { pid, startTicks: -1 };
    relay.forwardTo(main);
    relay.onEnding = () => {
      askToEnd();
      // A paused job could not act on Ctrl-C.
      void host.continue();
    };
    host.onCancel = () => {
      askToEnd();
      cancelling ??= control.terminate(main);
      host.context.put('paused', false);
    };
    host.context.put('pid', pid);
    await monitor.join();
    startedAtMs = performance.now();
    await control.continue(pid);
    return { exit };
  };
  const running = await supervise().catch((error) => {
    warn(messageOf(error));
    return { exit: { code: error instanceof CannotRun ? error.exitCode : 126, signal: null } };
  });

  uplink = new Uplink(spool, { locate: options.locate, nowSeconds, warn, obey: (command) => host.obey(command) });
  const earlyLooks = EARLY_LOOKS_MS.map((ms) => setTimeout(() => monitor.look(nowSeconds()), ms));
  const stopTicking = everySecond(nowSeconds, () => {
    const atSeconds = nowSeconds();
    monitor.sample(atSeconds);
    host.frames.cut(atSeconds);
  });
  const exit = await running.exit;
  await cancelling;
  for (const timer of earlyLooks) clearTimeout(timer);
  stopTicking();

  let { code } = exit;
  try {
    monitor.sample(nowSeconds());
    monitor.close();
    await control.close();
    host.context.put('paused', false);
    const fault = await output?.drain(askedToEnd);
    if (fault) {
      // The job's own write would have failed, had it not gone to our pipe.
      warn(`Some of the job's output was lost: ${fault.message}`);
      code ||= 1;
    }
    host.context.put('exitCode', code);
    host.frames.cut(nowSeconds(), { exitCode: code, cancelled: Boolean(cancelling) });
    await uplink.finish();
    host.listener?.close();
    spool.close();
  } catch (error) {
    warn(`The job's record may be incomplete: ${messageOf(error)}`);
  }
  return { code, signal: exit.signal, record: spool.isEmpty ? 'delivered' : spool.isOnDisk ? 'spooled' : 'lost' };
}
