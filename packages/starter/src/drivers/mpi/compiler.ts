// Finds the user's mpicc, and builds the probe with it once.
import { spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readAllChildren, readExecutable, readStat, signalProcess } from '@scansion/procfs';
import { locate } from '../../process/command.ts';

const BUILD_SECONDS = 30;
/** With no library linked, the probe loads no MPI into other programs, and asks for no version of libc. */
const FLAGS = ['-std=gnu11', '-O2', '-fPIC', '-shared', '-nostdlib', '-Wl,--as-needed'];
/** These make one mpicc run another compiler. */
const COMPILER_VARIABLES = ['OMPI_CC', 'MPICH_CC', 'I_MPI_CC'];

/** Debian keeps both families in one folder, and plain `mpicc` may be either. */
function familySuffix(launcher: string): string {
  if (/^(orte|prte)|openmpi/.test(basename(launcher))) return '.openmpi';
  return /hydra|mpich/.test(basename(launcher)) ? '.mpich' : '';
}

/** The mpicc that came with the launcher, or else the one on PATH. With no launcher given, it is our own parent. */
export function findCompiler(launcher: string | undefined): string | undefined {
  const path = locate(launcher ?? readExecutable(process.ppid) ?? '');
  const real = path && realpathSync(path);
  const names = [`mpicc${familySuffix(real ?? launcher ?? '')}`, 'mpicc'];
  // Slurm is no part of an MPI, so what lies beside it says nothing.
  const folders = path && real && !/^(srun|slurm)/.test(basename(real)) ? [dirname(real), dirname(path)] : [];
  const beside = folders.flatMap((folder) => names.map((name) => resolve(folder, name)));
  return [...beside, ...names].map(locate).find(Boolean);
}

/** An mpicc is installed with its MPI, so its file stands for both. */
export function probeName(compiler: string, sourceDirectory: string): string {
  const { size, mtimeMs } = statSync(compiler);
  const chosen = COMPILER_VARIABLES.map((name) => process.env[name]);
  const hash = createHash('sha256');
  hash.update(JSON.stringify([process.arch, realpathSync(compiler), size, mtimeMs, chosen, FLAGS]));
  for (const name of readdirSync(sourceDirectory).sort()) hash.update(readFileSync(join(sourceDirectory, name)));
  return `mpi-probe-${hash.digest('hex').slice(0, 16)}.so`;
}

/** The starter adopts what a killed compiler leaves running, and would take it for the job. */
function killAdopted(earlierChildren: number[]): void {
  const queue = readAllChildren(process.pid).filter((pid) => !earlierChildren.includes(pid));
  for (const pid of queue) {
    const stat = readStat(pid);
    queue.push(...readAllChildren(pid));
    if (stat) signalProcess(stat, 'SIGKILL');
  }
}

/** Synchronous, so that the starter's reaper never collects the compiler and counts it in the job. Throws the cause. */
function compile(compiler: string, source: string, output: string): void {
  const earlierChildren = readAllChildren(process.pid);
  const { error, status, signal, stderr } = spawnSync(compiler, [...FLAGS, '-o', output, source, '-lgcc'], {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { ...process.env, SCANSION_TOKEN: undefined },
    encoding: 'utf8',
    timeout: BUILD_SECONDS * 1000,
    killSignal: 'SIGKILL',
  });
  if (status === 0 && !error) return;
  killAdopted(earlierChildren);
  if (error) throw 'code' in error && error.code === 'ETIMEDOUT' ? new Error(`it took over ${BUILD_SECONDS} s`) : error;
  const lines = stderr.split('\n').filter((line) => /\w/.test(line));
  const said = lines.find((line) => /error/i.test(line)) ?? lines.join(' ');
  throw new Error(said.trim().slice(0, 300) || `it ended with ${signal ?? `status ${status}`}`);
}

/** Runs that build at the same time each write a file of their own, and only a whole one gets the name. */
export function buildOnce(compiler: string, sourceDirectory: string, path: string): void {
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}`;
  try {
    compile(compiler, join(sourceDirectory, 'probe.c'), draft);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
