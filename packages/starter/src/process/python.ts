// Lets the job `import scansion`. Only Python itself gets PYTHONPATH: to a script, a variable that is set is another
// input, and `${PYTHONPATH:-lib}` would lose its default.
import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '@scansion/procfs';
import { TUNABLE_VARIABLE } from '@scansion/protocol';
import { startsRanks } from '../drivers/mpi/launchers.ts';
import { locate } from './command.ts';
import { readHead } from './file-head.ts';
import { changeVariable, type Inheritance } from './inheritance.ts';

const PYTHON = /^(python|pypy)[\d.]*[dmtu]*(-dbg)?$/;
/** Programs that run the rest of their words as a command. */
const PREFIX = /^(env|time|timeout|nice|ionice|chrt|nohup|setsid|stdbuf|taskset|numactl|prlimit)$/;
/** The kernel follows no longer chain of `#!` lines. */
const MOST_INTERPRETERS = 4;
const FIRST_LINE_BYTES = 256;

/** Whether the command is Python: by its name, by its `#!` line, or behind a prefix such as `env` or `mpirun`. */
function isPython([program = '', ...args]: readonly string[], interpreters = 0): boolean {
  const path = locate(program);
  if (!path || interpreters > MOST_INTERPRETERS) return false;
  const name = basename(path);
  if (PYTHON.test(name) || PYTHON.test(basename(attempt(() => realpathSync(path)) ?? ''))) return true;
  if (PREFIX.test(name) || startsRanks(name)) {
    const at = args.findIndex((word) => locate(word) !== undefined);
    return at >= 0 && isPython(args.slice(at), interpreters);
  }
  const line = /^#!\s*(.*)/.exec(readHead(path, FIRST_LINE_BYTES)?.toString() ?? '')?.[1];
  return line !== undefined && isPython(line.split(/\s+/), interpreters + 1);
}

/** Last, so that the program's own modules win. */
export function addToPythonPath(inheritance: Inheritance, clientDirectory: string): void {
  changeVariable(inheritance, 'PYTHONPATH', (old) => {
    if (old.split(':').includes(clientDirectory)) return old;
    return old ? `${old}:${clientDirectory}` : clientDirectory;
  });
}

export function offerPythonClient(inheritance: Inheritance, clientDirectory: string, argv: readonly string[]): void {
  changeVariable(inheritance, 'SCANSION_PYTHONPATH', () => clientDirectory);
  if (isPython(argv)) addToPythonPath(inheritance, clientDirectory);
}

/** First, so that our `sitecustomize` is the one that runs. It then runs the user's own. */
export function makeTunable(inheritance: Inheritance, clientDirectory: string): void {
  const hook = join(clientDirectory, 'scansion', '_site');
  changeVariable(inheritance, TUNABLE_VARIABLE, () => '1');
  changeVariable(inheritance, 'PYTHONPATH', (old) => (old ? `${hook}:${old}` : hook));
}
