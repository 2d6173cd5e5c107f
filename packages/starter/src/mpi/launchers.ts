// Tells from a command, before it runs, whether it starts MPI ranks.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { findExecutable } from '../process/command.ts';

/** In the order of trust. A launcher sets one of them for each rank. */
export const RANK_VARIABLES = ['OMPI_COMM_WORLD_RANK', 'PMI_RANK', 'PMIX_RANK'];

const LAUNCHER = /^((mpirun|mpiexec)(\.(openmpi|mpich|hydra))?|orterun|prterun|srun)$/;
/** Programs whose arguments are a command. For any other, as in `grep mpirun notes`, they are only data. */
const WRAPPER = /^((ba|da|z|k|c|tc)?sh|env|time|timeout|nice|ionice|nohup|setsid|stdbuf|taskset|numactl|xargs|salloc)$/;
const DAEMON = /^(orted|prted|hydra_pmi_proxy|pmi_proxy|slurmstepd)$/;
const SCRIPT_BYTES = 64 * 1024;
const MOST_SCRIPTS = 16;

const isLauncher = (word: string) => LAUNCHER.test(basename(word));
/** Whether a process of this name is a launcher, or the daemon that one has on each host. */
export const startsRanks = (name: string) => isLauncher(name) || DAEMON.test(name);

/** The program's file, as a shell would find it. */
export function locate(program: string): string | undefined {
  try {
    const { argv, path } = findExecutable([Buffer.from(program)]);
    // A script with no `#!` line comes back as the shell's argument.
    return String(argv[1] ?? path);
  } catch {
    return undefined;
  }
}

const wordsOf = (text: string) => text.replace(/^\s*#.*/gm, '').match(/[\w./+@-]+/g) ?? [];

/** Empty for anything but a script. */
function readScript(path: string, isKnownToRun: boolean): string {
  let fd: number | undefined;
  try {
    // Reading a pipe would take the job's input.
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return '';
    fd = openSync(path, 'r');
    const head = Buffer.allocUnsafe(SCRIPT_BYTES);
    const bytes = head.subarray(0, readSync(fd, head));
    const isScript = isKnownToRun || path.endsWith('.sh') || bytes.toString('latin1', 0, 2) === '#!';
    return isScript && !bytes.includes(0) ? bytes.toString() : '';
  } catch {
    return '';
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** The launcher as it is written: in the command, in its line of shell, or in a script that it names. */
export function findLauncher([program = '', ...args]: string[]): string | undefined {
  if (isLauncher(program)) return program;
  const inScript = (path: string, isKnownToRun: boolean) => wordsOf(readScript(path, isKnownToRun)).find(isLauncher);
  if (!WRAPPER.test(basename(program))) return inScript(locate(program) ?? program, true);
  const words = args.flatMap(wordsOf);
  let launcher = args.find((arg) => isLauncher(arg) && locate(arg)) ?? words.find(isLauncher);
  for (const path of [...new Set([...args, ...words])].slice(0, MOST_SCRIPTS)) {
    launcher ??= inScript(path, path === args[0]);
  }
  return launcher;
}
