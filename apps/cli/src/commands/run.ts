import { constants } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, Refusal } from '@scansion/protocol';
import { deliverLeftovers, givenUrl, linkTo, locateServer } from '../endpoint.ts';
import { CACHE_DIRECTORY, findServer, SPOOL_DIRECTORY } from '../home.ts';
import { MPI_PROBE_DIRECTORY, NODE_AGENT_DIRECTORY, PYTHON_DIRECTORY } from '../installation.ts';
import { guardStandardStreams, tell } from '../terminal.ts';

interface RunOptions {
  name?: string;
  label?: Record<string, string>;
  log?: boolean;
  quiet?: boolean;
  auto?: boolean;
  max?: Record<string, number>;
  jobserver?: number;
}

/** A scheduler ends whatever a job leaves behind, and would count a server as part of the job. */
const isUnderScheduler = () => ['SLURM_JOB_ID', '_CONDOR_JOB_AD'].some((name) => process.env[name]);

export async function run(argv: string[], options: RunOptions): Promise<never> {
  if (argv.length === 0) throw new Refusal('bad-input', 'Give the command to run, as in: scansion run -- make -j4');
  if (process.platform !== 'linux') {
    throw new Refusal(
      'unavailable',
      'Jobs are measured through /proc, so `run` needs Linux or WSL2. `serve` works here.',
    );
  }
  guardStandardStreams();
  // With no listener, this signal would open Node's debugger.
  process.on('SIGUSR1', () => {});
  const url = givenUrl();
  const starter = await import('@scansion/starter');
  const inheritance = starter.takeInheritance();
  // Last, so that the job's own modules win.
  starter.changeVariable(inheritance, 'PYTHONPATH', (old) => (old ? `${old}:${PYTHON_DIRECTORY}` : PYTHON_DIRECTORY));
  let executable: ReturnType<typeof starter.findExecutable>;
  try {
    executable = starter.findExecutable(starter.readOwnWords('cmdline').slice(-argv.length));
  } catch (error) {
    tell(messageOf(error));
    return starter.exitNow(error instanceof starter.CannotRun ? error.exitCode : 126);
  }
  const { name, label: labels = {}, log: capturesOutput = false, auto, max } = options;
  const identity = starter.describeJob({ argv, name, labels, capturesOutput, auto, max });

  // Inside another job, that job's starter would adopt the server as its own.
  if (url === null && !isUnderScheduler() && !process.env.SCANSION_TDP && !findServer()) {
    const { ensureServer } = await import('../autostart.ts');
    await ensureServer().catch((error) => tell(`${messageOf(error)} The job runs on.`));
  }
  const endpoint = locateServer();
  if (endpoint && !options.quiet) {
    const path = `/jobs/${identity.job}`;
    // A batch job's standard error is a log file, and no place for a link that signs its reader in.
    tell(`watch job ${identity.job} at ${isUnderScheduler() ? endpoint.url + path : linkTo(endpoint, path)}`);
  }

  let reportedFault = false;
  process.on('uncaughtException', (error) => {
    if (!reportedFault) tell(`Measuring met a fault, and the job runs on: ${messageOf(error)}`);
    reportedFault = true;
  });
  const running = starter.runJob({
    identity,
    executable,
    inheritance,
    slots: options.jobserver,
    spoolDirectory: SPOOL_DIRECTORY,
    probes: { mpiSource: MPI_PROBE_DIRECTORY, nodeAgent: NODE_AGENT_DIRECTORY, cache: CACHE_DIRECTORY },
    url,
    locate: locateServer,
    warn: tell,
  });
  // A home's own server looks for its leftovers itself.
  const leftovers = endpoint && url !== null ? deliverLeftovers(endpoint) : undefined;
  const { code, signal, record } = await running;
  await Promise.race([leftovers, delay(500)]);
  if (record === 'lost') tell("The job's record could be neither delivered nor saved.");
  if (record === 'spooled' && !options.quiet) {
    tell(`The server does not have this job yet. It waits in ${SPOOL_DIRECTORY} for the next command that reaches it.`);
  }
  // A shell stops its script or loop only for a child that died of the interrupt itself.
  return starter.exitNow(code, signal === constants.signals.SIGINT ? signal : undefined);
}
