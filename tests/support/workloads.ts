import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './paths.ts';
import { findProgram } from './programs.ts';

const FILES = 12;
const TASKS = 600;
const TASK_SECONDS = 0.5;

const text = (bytes: number) => randomBytes(Math.round(bytes / 2)).toString('hex');

/** Writes files that take xz about half a second each on this machine, and gives the command that packs them. */
export function compressionFarm(directory: string): string[] {
  const trialBytes = 600_000;
  const [input, startedMs] = [text(trialBytes), performance.now()];
  execFileSync('xz', { input });
  const bytes = (trialBytes * TASK_SECONDS * 1000) / (performance.now() - startedMs);
  for (let file = 0; file < FILES; file++) writeFileSync(join(directory, `part-${file}.txt`), text(bytes));
  const names = Array.from({ length: TASKS }, (_, task) => `part-${task % FILES}.txt\n`);
  writeFileSync(join(directory, 'files.txt'), names.join(''));
  // The names repeat so that the job outlasts the test, which is why xz needs -f.
  return ['xargs', '-a', 'files.txt', '-P', '1', '-n', '1', 'xz', '-k', '-f'];
}

/** A farm whose tasks need no CPU, so that it is offered more workers however busy the machine is. */
export function sleepingFarm(directory: string, tasks = TASKS, seconds = 0.3): string[] {
  writeFileSync(join(directory, 'naps.txt'), `${seconds}\n`.repeat(tasks));
  return ['xargs', '-a', 'naps.txt', '-P', '1', '-n', '1', 'sleep'];
}

/** Three stages that need no CPU, of which `resize` takes ten times as long as the others. */
export function unevenPipeline(directory: string): string[] {
  mkdirSync(join(directory, 'node_modules'));
  symlinkSync(ROOT, join(directory, 'node_modules/scansion'));
  const source = `
    import { setTimeout } from 'node:timers/promises';
    import { pipeline } from 'scansion/skeletons';
    const nap = (ms) => (item) => setTimeout(ms, item);
    const items = Array.from({ length: 20000 }, (_, item) => item);
    for await (const _ of pipeline(items).stage('read', nap(5)).stage('resize', nap(50)).stage('store', nap(5)));`;
  writeFileSync(join(directory, 'photos.mjs'), source);
  return [process.execPath, 'photos.mjs'];
}

/** One process holds a file's lock and two wait for it. None needs a core, so a busy machine changes nothing. */
export function lockQueue(): string[] {
  return ['sh', '-c', 'for turn in 1 2 3; do flock turn.lock sleep 300 & done; wait'];
}

/** A Node program that computes in a function of this name, and has a native child. It needs no PATH. */
export function hotFunction(directory: string, name: string): string[] {
  const source = `
    import { spawn } from 'node:child_process';
    spawn(${JSON.stringify(findProgram('sleep'))}, ['300']);
    const { ${JSON.stringify(name)}: hot } = { ${JSON.stringify(name)}() {
      for (let step = 0; step < 2e6; step++) globalThis.sum = Math.sin(step);
    } };
    setInterval(function tick() { hot(); }, 20);`;
  writeFileSync(join(directory, 'hot.mjs'), source);
  return [process.execPath, 'hot.mjs'];
}

/** Two ranks that meet in a sum, where rank 1 is always late. It is late by sleeping, so load changes nothing. */
export function lateRank(directory: string): string[] {
  const source = `
    #include <mpi.h>
    #include <unistd.h>
    int main(int argc, char **argv) {
      int rank, sum;
      MPI_Init(&argc, &argv);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      for (int step = 0; step < 1500; step++) {
        usleep(rank == 1 ? 200000 : 20000);
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      }
      return MPI_Finalize();
    }`;
  writeFileSync(join(directory, 'late.c'), source);
  execFileSync('mpicc', ['-o', 'late', 'late.c'], { cwd: directory });
  return ['mpirun', '-np', '2', './late'];
}
