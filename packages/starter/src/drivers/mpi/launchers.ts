// Tells from a command, before it runs, whether it starts MPI ranks.
import { basename } from 'node:path';
import { locate } from '../../process/command.ts';
import { readHead } from '../../process/file-head.ts';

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

const wordsOf = (text: string) => text.replace(/^\s*#.*/gm, '').match(/[\w./+@-]+/g) ?? [];

/** Empty for anything but a script. */
function readScript(path: string, isKnownToRun: boolean): string {
  const head = readHead(path, SCRIPT_BYTES);
  if (!head || head.includes(0)) return '';
  return isKnownToRun || path.endsWith('.sh') || head.toString('latin1', 0, 2) === '#!' ? head.toString() : '';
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
