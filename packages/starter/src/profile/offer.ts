// Decides whether a job's Node programs get the agent. Node ends a program whose `--require` fails, so a job gets the
// option only if it seems to run Node, and shows no sign of running it where the agent may be out of reach.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '@scansion/procfs';
import { mayNotReadAgent, withAgent, withoutAgent } from '../../node-agent/option.cjs';
import { findExecutable } from '../process/command.ts';
import { readHead } from '../process/file-head.ts';
import { changeVariable, type Inheritance } from '../process/inheritance.ts';

const RUNS_NODE = /(^|[^\w.-])(node|nodejs|npm|npx|pnpm|pnpx|yarn|corepack|tsx|ts-node)(?![\w./-])/;
const RUNS_PACKAGE_SCRIPTS = /(^|[^\w.-])(npm|pnpm|yarn)(?![\w./-])/;
const SCRIPTS_READ = 8;
const HEAD_BYTES = 32 * 1024;

/** The agents count their starts in this file. */
const startsFile = (directory: string) => join(directory, 'node-starts');

export const wasAgentOffered = (directory: string) => existsSync(startsFile(directory));

const readText = (path: string | Buffer) => readHead(path, HEAD_BYTES)?.toString('latin1') ?? '';

/** The commands in a script: all of a shell's, and the `#!` line of any other. */
function commandsIn(path: string | Buffer): string {
  const text = readText(path);
  const interpreter = /^#!.*/.exec(text)?.[0];
  const isShell = interpreter ? /sh\b/.test(interpreter) : /(\.(ba)?sh|[Mm]akefile)$/.test(path.toString());
  return isShell ? text.replace(/^\s*#.*/gm, '') : (interpreter ?? '');
}

/** The command's words, and those of the scripts that it names. */
function commandText(argv: string[]): string {
  const line = argv.join(' ');
  const words = line.slice(0, HEAD_BYTES).split(/[\s;&|()'"]+/);
  const named = words.filter((word) => word.includes('/') || word.endsWith('.sh')).slice(0, SCRIPTS_READ);
  const makefiles = words.includes('make') ? ['Makefile', 'makefile'] : [];
  const program = attempt(() => [findExecutable([Buffer.from(argv[0] ?? '')]).path]) ?? [];
  return [line, ...[...program, ...named, ...makefiles].map(commandsIn)].join('\n');
}

function isWanted(argv: string[]): boolean {
  const choice = process.env.SCANSION_NODE_AGENT;
  if (choice === '0' || choice === '1') return choice === '1';
  const text = commandText(argv);
  if (!RUNS_NODE.test(text)) return false;
  const scripts = RUNS_PACKAGE_SCRIPTS.test(text) && /"scripts"\s*:[^}]*/.exec(readText('package.json'))?.[0];
  return !mayNotReadAgent([text, process.env.NODE_OPTIONS, scripts].join('\n'));
}

/** `directory` is the job's private one, and `agentDirectory` is where the agent is installed. */
export function offerNodeAgent(
  inheritance: Inheritance,
  directory: string,
  agentDirectory: string,
  argv: string[],
): void {
  // Inside another job, the variable may still name that job's agent.
  inheritance.environment = inheritance.environment.flatMap((entry) => {
    if (entry.toString('latin1', 0, 13) !== 'NODE_OPTIONS=' || !entry.includes('/node-agent/')) return [entry];
    const own = withoutAgent(entry.toString('latin1'));
    return own === 'NODE_OPTIONS=' ? [] : [Buffer.from(own, 'latin1')];
  });
  if (!isWanted(argv) || !existsSync(join(agentDirectory, 'preload.cjs'))) return;
  try {
    writeFileSync(startsFile(directory), '');
  } catch {
    return;
  }
  changeVariable(inheritance, 'NODE_OPTIONS', (own) => withAgent(own, agentDirectory));
}
