// A throw-away Slurm with a throw-away server, so that its made-up nodes never enter the user's own history.
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, constants } from 'node:os';
import { join } from 'node:path';
import { COMMAND_PATH } from '@scansion/client/installation';
import { whenStopped } from '@scansion/client/stopping';
import { print, tell } from '@scansion/client/terminal';
import { formatCommand, formatCount, messageOf, Refusal } from '@scansion/protocol';
import { startTrialCluster, withoutSlurm } from '@scansion/trial-cluster/cluster';
import { NODES } from '@scansion/trial-cluster/config';
import { Daemon } from '@scansion/trial-cluster/daemon';
import { linkFor, STDERR } from '../links.ts';

/** Answers with the status that a shell would give. */
function runInside([program = '', ...args]: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(program, args, { env, stdio: 'inherit' });
  // Ctrl-C reaches it from the terminal.
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  return new Promise((resolve) => {
    child.on('exit', (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
    child.on('error', (error) => {
      tell(`Cannot run ${program}: ${messageOf(error)}`);
      resolve(127);
    });
  });
}

export async function trySlurm(argv: string[], { cores = Math.max(2, availableParallelism()) }): Promise<void> {
  if (process.platform !== 'linux') throw new Refusal('unavailable', 'Slurm needs Linux or WSL2.');
  let isStopped = false;
  const stopped = whenStopped().stopped.then(() => {
    isStopped = true;
  });
  const cluster = await startTrialCluster(cores);
  const variables = {
    ...cluster.variables,
    SCANSION_HOME: join(cluster.directory, 'home'),
    SCANSION_URL: '',
    SCANSION_TOKEN: '',
  };
  const env = { ...withoutSlurm(process.env), ...variables };
  const serve = [process.execPath, COMMAND_PATH, 'serve', '--port', '0'];
  const server = new Daemon(serve, join(cluster.directory, 'server.log'), env);
  try {
    const [, url = ''] = await server.says(/(http:\S+)\/\n/);
    const token = readFileSync(join(variables.SCANSION_HOME, 'token'), 'utf8').trim();
    const link = linkFor(STDERR, { url, token }, '/');
    tell(`Slurm runs on loopback, as ${NODES.join(' and ')} with ${formatCount(cores, 'core')} each: ${link}`);
    if (argv.length > 0) {
      process.exitCode = isStopped ? 130 : await runInside(argv, env);
      return;
    }
    const script = join(cluster.directory, 'enter');
    const unset = Object.keys(process.env).filter((name) => !(name in env));
    const lines = Object.entries(variables).map(([name, value]) => `export ${name}=${formatCommand([value])}\n`);
    writeFileSync(script, [...unset.map((name) => `unset ${name}\n`), ...lines].join(''));
    print(
      'In another terminal:',
      `  . ${formatCommand([script])}`,
      '  sinfo',
      '  scansion submit --on slurm -- sleep 60',
      'Ctrl-C cancels its jobs and removes all of it.',
    );
    await stopped;
  } finally {
    await server.stop();
    await cluster.stop();
  }
}
