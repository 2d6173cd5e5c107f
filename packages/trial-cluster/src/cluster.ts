// A real Slurm of two nodes in a scratch folder. It listens only on loopback, and only its owner can reach its munge
// socket, so nobody else can give it a job. It reads and changes nothing of an installed Slurm's.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '@scansion/protocol';
import { LOOPBACK, NODES, slurmConf } from './config.ts';
import { Daemon } from './daemon.ts';
import { findFreePorts, loopbackVariables } from './loopback.ts';

const PACKAGES = {
  munged: 'munge',
  slurmctld: 'slurmctld',
  slurmd: 'slurmd',
  sinfo: 'slurm-client',
  setpriv: 'util-linux',
};
const START_MS = 40_000;
/** Longer than the cluster's KillWait. */
const CANCEL_MS = 15_000;
const LOOK_MS = 100;

export interface TrialCluster {
  directory: string;
  /** What Slurm's commands need in their environment to use this cluster. */
  variables: Record<string, string>;
  /** Cancels its jobs, ends its daemons and removes its folder. */
  stop(): Promise<void>;
}

/** Without what would aim Slurm's commands at another cluster, or change what they do. */
export function withoutSlurm(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isSlurms = (name: string) => /^(SLURMD?|SBATCH|SALLOC|SRUN|SQUEUE|SINFO|SCANCEL|SCONTROL)_/.test(name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isSlurms(name)));
}

function demandPrograms(path: string): void {
  const isMissing = (program: string) => !path.split(':').some((folder) => existsSync(join(folder, program)));
  const missing = Object.entries(PACKAGES).filter(([program]) => isMissing(program));
  if (missing.length === 0) return;
  const [programs, packages] = [missing.map(([program]) => program), missing.map(([, name]) => name)];
  const fix = `On Debian or Ubuntu: sudo apt-get install ${packages.join(' ')}`;
  throw new Refusal('unavailable', `This machine lacks ${programs.join(', ')}. ${fix}`);
}

async function until(holds: () => boolean | Promise<boolean>, mostMs: number): Promise<boolean> {
  for (const endAt = performance.now() + mostMs; performance.now() < endAt; await delay(LOOK_MS)) {
    if (await holds()) return true;
  }
  return false;
}

export async function startTrialCluster(cores: number, gpuFiles: string[] = []): Promise<TrialCluster> {
  // A plain user's PATH lacks the daemons.
  const PATH = `${process.env.PATH}:/usr/local/sbin:/usr/sbin`;
  demandPrograms(PATH);
  const directory = mkdtempSync(join(tmpdir(), 'scansion-slurm-'));
  const at = (name: string) => join(directory, name);
  const variables = { SLURM_CONF: at('slurm.conf') };
  const env: NodeJS.ProcessEnv = { PATH, ...variables };
  const daemons: Daemon[] = [];
  const start = (log: string, ...argv: string[]) => daemons.push(new Daemon(argv, at(`${log}.log`), env));
  const ask = (program: string, ...args: string[]) =>
    new Promise<string>((resolve) => execFile(program, args, { env }, (_, stdout) => resolve(stdout)));
  const demand = async (isReady: () => boolean | Promise<boolean>) => {
    const findGone = () => daemons.find(({ isGone }) => isGone);
    if ((await until(() => findGone() !== undefined || isReady(), START_MS)) && !findGone()) return;
    throw new Refusal('unavailable', `Slurm did not start. ${(findGone() ?? daemons.at(-1))?.lastWords}`);
  };
  const remove = async () => {
    const [munge, ...slurm] = daemons;
    await Promise.all(slurm.map((daemon) => daemon.stop()));
    await munge?.stop();
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  };

  try {
    Object.assign(env, Object.assign(variables, await loopbackVariables(directory)));
    for (const name of ['state', ...NODES]) mkdirSync(at(name));
    writeFileSync(at('munge.key'), randomBytes(128), { mode: 0o600 });
    const files = { socket: 'socket', 'key-file': 'key', 'pid-file': 'pid', 'seed-file': 'seed' };
    const paths = Object.entries(files).map(([flag, suffix]) => `--${flag}=${at(`munge.${suffix}`)}`);
    // Unforced, it refuses a socket that other users cannot reach.
    start('munge', 'munged', '--foreground', '--force', `--origin=${LOOPBACK}`, ...paths);
    await demand(() => existsSync(at('munge.socket')));
    writeFileSync(
      variables.SLURM_CONF,
      slurmConf({ directory, ports: await findFreePorts(1 + NODES.length), cores, gpus: gpuFiles.length }),
    );
    writeFileSync(at('gres.conf'), gpuFiles.map((file) => `Name=gpu File=${file}\n`).join(''));
    start('slurmctld', 'slurmctld', '-D', '-c');
    await demand(async () => (await ask('scontrol', 'ping')).includes('UP'));
    for (const node of NODES) start(node, 'slurmd', '-D', '-N', node);
    await demand(async () => (await ask('sinfo', '-h', '-p', 'main', '-o', '%t %D')) === `idle ${NODES.length}\n`);
  } catch (error) {
    await remove();
    throw error;
  }

  async function stop(): Promise<void> {
    await ask('scancel', `--user=${userInfo().username}`);
    await until(async () => (await ask('squeue', '-h')) === '', CANCEL_MS);
    await remove();
  }
  return { directory, variables, stop };
}
