// Tells which program a command really runs: `mpirun -n 4 python3 -u sim.py a.dat` runs sim.py.
import { baseOf, commandsOfLine, innerOf, isDefaultName, isSetting, unquote } from '@scansion/protocol';

/** What these do depends on their directory, and on their target or subcommand. */
const PROJECT_TOOL =
  /^(g?make|ninja|cmake|ctest|meson|bazel|cargo|go|npm|pnpm|yarn|mvn|gradle|pytest|tox|snakemake|nextflow|git)$/;
/** These run something else in ways that are too many to follow, so only the very same words are alike. */
const OPAQUE = /^(docker|podman|singularity|apptainer|ssh|conda|mamba|micromamba|uv|poetry|pipenv|find|flock|perf|R)$/;

const SHELL_GRAMMAR = /^(for|while|until|if|case|function|eval|source|[.{])$|^[^'"]*[(`]|^"?\$/;
const MOST_DEPTH = 8;

/** Equal for two commands that run the same program, whatever their arguments. It is a key, and not for showing. */
export function programOf(command: readonly string[], directory: string, depth = 0): string {
  const [first = '', ...words] = command;
  const name = baseOf(first);
  const verbatim = JSON.stringify([directory, command]);
  if (depth > MOST_DEPTH || OPAQUE.test(name)) return verbatim;
  const inner = innerOf(command);
  switch (inner?.kind) {
    case 'command':
      return programOf(inner.words, directory, depth + 1);
    case 'shell-line':
      return programsOfLine(inner.line, directory, depth) ?? verbatim;
    case 'script':
      return resolve(inner.path, directory);
    case 'module':
    case 'code':
      // A module, such as pytest, mostly works on the project that it is run in.
      return JSON.stringify([name.replace(/[\d.]+$/, ''), inner.text, inner.kind === 'module' && directory]);
    case 'unknown':
      return verbatim;
  }
  if (PROJECT_TOOL.test(name)) {
    return JSON.stringify([name, directory, words.filter((word) => !word.startsWith('-') && !isSetting(word))]);
  }
  return first.includes('/') ? resolve(first, directory) : first;
}

/** Equal for the runs of one job. A name that a person chose is enough; unrelated jobs share default ones. */
export function jobKeyOf(job: { name: string; command: readonly string[]; directory: string }): string {
  const { name, command, directory } = job;
  return JSON.stringify([name, isDefaultName(name, command) ? programOf(command, directory) : null]);
}

/** The programs of a list or a pipeline. Undefined for a line with loops, conditions or computed commands. */
function programsOfLine(line: string, directory: string, depth: number): string | undefined {
  let here = directory;
  const programs: string[] = [];
  for (const tokens of commandsOfLine(line)) {
    const at = tokens.findIndex((token) => SHELL_GRAMMAR.test(token) || !isSetting(token));
    if (at < 0) continue;
    if (SHELL_GRAMMAR.test(tokens[at] ?? '')) return undefined;
    const command = tokens.slice(at).map(unquote);
    if (command[0] === 'cd') here = resolve(command[1] ?? '~', here);
    else programs.push(programOf(command, here, depth + 1));
  }
  return programs.join(' | ') || undefined;
}

function resolve(path: string, directory: string): string {
  const parts: string[] = [];
  for (const part of (path.startsWith('/') ? path : `${directory}/${path}`).split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '.' && part !== '') parts.push(part);
  }
  return `/${parts.join('/')}`;
}
