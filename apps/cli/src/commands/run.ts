import { constants } from 'node:os';
import { resolve } from 'node:path';
import { isatty } from 'node:tty';
import { givenToken, givenUrl } from '@scansion/client/endpoint';
import { CACHE_DIRECTORY } from '@scansion/client/home';
import {
  COMMAND_PATH,
  MPI_PROBE_DIRECTORY,
  NODE_AGENT_DIRECTORY,
  PYTHON_DIRECTORY,
} from '@scansion/client/installation';
import { tell } from '@scansion/client/terminal';
import { messageOf, Refusal } from '@scansion/protocol';
import type { StarterOptions } from '@scansion/starter';
import { printClosingLines } from '../closing-lines.ts';
import { loadStarter, type WatchFlags, watchWith } from '../watching.ts';

const PROBES = {
  mpiSource: MPI_PROBE_DIRECTORY,
  nodeAgent: NODE_AGENT_DIRECTORY,
  python: PYTHON_DIRECTORY,
  cache: CACHE_DIRECTORY,
};

interface RunOptions extends WatchFlags {
  log?: boolean;
  jobserver?: number;
  tunable?: boolean;
  tool?: string[][];
  /** Each knob's first value. */
  set?: Record<string, number> | undefined;
}

interface Job extends Pick<StarterOptions, 'identity' | 'inheritance' | 'pool'> {
  /** The command, byte for byte. */
  words: Buffer[];
}

/** Runs a job, for a user or for an agent, and exits as it did. */
export async function startJob(
  starter: Awaited<ReturnType<typeof loadStarter>>,
  { identity, inheritance, words, pool }: Job,
  options: RunOptions,
): Promise<never> {
  const findProgram = () => starter.findExecutable(words, (line) => `scansion ${pool ? 'submit' : 'run'} -- ${line}`);
  const giveUp = (error: unknown) => {
    const cannotRun = error instanceof starter.CannotRun;
    tell(cannotRun ? error.message : `The job was not started: ${messageOf(error)}`);
    return starter.exitNow(cannotRun ? error.exitCode : 126);
  };
  const shortage = starter.findDescriptorShortage();
  // The pool would never learn how a job ended that nobody watched.
  if (shortage && pool) return giveUp(new Error(shortage));
  if (shortage) {
    try {
      const executable = findProgram();
      tell(`${shortage} The job runs unwatched, and the options of run have no effect.`);
      starter.runUnwatched(executable, inheritance);
    } catch (error) {
      return giveUp(error);
    }
  }
  const { url, token } = options.server ?? { url: givenUrl(), token: givenToken() };
  const variables = { SCANSION_URL: url ?? undefined, SCANSION_TOKEN: token };
  const steps = starter.inviteSteps({
    identity,
    inheritance,
    variables,
    record: options.record && resolve(options.record),
    cache: CACHE_DIRECTORY,
    command: COMMAND_PATH,
  });
  if (options.tunable) starter.makeTunable(inheritance, PYTHON_DIRECTORY);
  const { jobserver: slots, tool: tools = [], set: knobs } = options;
  const watchJob = async () => {
    const executable = findProgram();
    return watchWith(identity, options, (shared) =>
      starter.runJob({ ...shared, executable, inheritance, slots, tools, knobs, probes: PROBES, pool, steps }),
    );
  };
  const ending = await watchJob().catch((error) => {
    steps?.close();
    return giveUp(error);
  });
  // A batch job's log is where its owner looks for what to ask next time.
  if (!options.quiet && (isatty(2) || identity.slurm)) printClosingLines(identity, ending);
  const { code, signal } = ending;
  // A shell stops its script or loop only for a child that died of the interrupt itself.
  return starter.exitNow(code, signal === constants.signals.SIGINT ? signal : undefined);
}

/** Those that change how the job runs. Tools are left out, since their words may hold secrets. */
function flagsOf({ jobserver, tunable, auto, log, set = {}, max = {} }: RunOptions): string[] {
  const pairs = (flag: string, values: Record<string, number>) =>
    Object.entries(values).flatMap(([knob, value]) => [flag, `${knob}=${value}`]);
  const switches = Object.entries({ tunable, auto, log }).flatMap(([name, isOn]) => (isOn ? `--${name}` : []));
  return [
    ...switches,
    ...(jobserver ? ['--jobserver', String(jobserver)] : []),
    ...pairs('--set', set),
    ...pairs('--max', max),
  ].slice(0, 200);
}

export async function run(argv: string[], options: RunOptions): Promise<never> {
  if (argv.length === 0) throw new Refusal('bad-input', 'Give the command to run, as in: scansion run -- make -j4');
  const starter = await loadStarter('run');
  const inheritance = starter.takeInheritance();
  const { name, label: labels = {}, log: capturesOutput = false, auto, max } = options;
  const host = starter.acceptInvitation();
  const naming = host ? { name: host.name, labels: host.labels, max: host.max } : { name, labels, max };
  const identity = starter.describeJob({
    argv,
    ...naming,
    capturesOutput,
    auto,
    flags: flagsOf(options),
    joins: host ?? 'gang',
  });
  const words = starter.readOwnWords('cmdline').slice(-argv.length);
  return startJob(starter, { identity, inheritance, words }, { ...options, record: host?.record ?? options.record });
}
