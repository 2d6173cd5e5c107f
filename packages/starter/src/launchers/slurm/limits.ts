// A job's limits of time and memory. Its environment has them only under some commands and releases.
import { spawnSync } from 'node:child_process';
import { type SlurmShare, slurmIdOf } from '@scansion/protocol';
import { type Environment, wholeNumber } from '../../environment.ts';

/** The job waits for the answer, and a controller that is down would keep `scontrol` trying for much longer. */
const ANSWER_MS = 2000;
const MiB = 2 ** 20;

interface Limits extends Pick<SlurmShare, 'limitSeconds' | 'memory'> {
  runSeconds: number | null;
}

/** Of `[days-]hours:minutes:seconds`. Null for anything else, such as UNLIMITED. */
function parseDuration(text = ''): number | null {
  const [, days = 0, hours, minutes, seconds] = text.match(/^(?:(\d+)-)?(\d+):(\d+):(\d+)$/) ?? [];
  return seconds ? ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds) : null;
}

/** Of what `scontrol show job` prints. A size of 0 is all of a node's memory. */
export function parseLimits(text: string): Limits {
  const [, run, limit] = text.match(/^ +RunTime=(\S+) TimeLimit=(\S+)/m) ?? [];
  const [, per, size, unit = 'M'] = text.match(/^ +MinCPUsNode=\S+ MinMemory(Node|CPU)=([\d.]+)([MGT])?/m) ?? [];
  const bytes = Number(size) * MiB * 1024 ** 'MGT'.indexOf(unit);
  const memory = bytes ? { bytes, isPerCpu: per === 'CPU' } : null;
  return { runSeconds: parseDuration(run), limitSeconds: parseDuration(limit), memory };
}

function fromEnvironment(env: Environment): Limits {
  // Slurm sets these two from release 23.02 on.
  const [start = 0, end = 0] = [wholeNumber(env.SLURM_JOB_START_TIME), wholeNumber(env.SLURM_JOB_END_TIME)];
  const mebibytes = wholeNumber(env.SLURM_MEM_PER_NODE ?? env.SLURM_MEM_PER_CPU);
  return {
    runSeconds: start ? Math.max(0, Date.now() / 1000 - start) : null,
    limitSeconds: start && end > start ? end - start : null,
    memory: mebibytes ? { bytes: mebibytes * MiB, isPerCpu: !env.SLURM_MEM_PER_NODE } : null,
  };
}

/** Synchronous, so that the starter's reaper never collects the command and counts it in the job. */
function fromController(share: SlurmShare, env: Environment): Limits {
  const { stdout } = spawnSync('scontrol', ['show', 'job', slurmIdOf({ ...share, step: null })], {
    stdio: ['ignore', 'pipe', 'ignore'],
    env: { ...env, SCANSION_TOKEN: undefined },
    encoding: 'utf8',
    timeout: ANSWER_MS,
    killSignal: 'SIGKILL',
  });
  return parseLimits(stdout ?? '');
}

/** Asks Slurm at most once. */
export function withLimits(share: SlurmShare, env: Environment): SlurmShare {
  const known = fromEnvironment(env);
  const asked = known.memory && known.limitSeconds ? known : fromController(share, env);
  // The time that a person spends at a prompt is no part of what the command needs.
  const earlierSeconds = env.ENVIRONMENT === 'BATCH' ? (asked.runSeconds ?? known.runSeconds ?? 0) : 0;
  const [memory, limitSeconds] = [known.memory ?? asked.memory, asked.limitSeconds ?? known.limitSeconds];
  return { ...share, memory, limitSeconds, earlierSeconds };
}
