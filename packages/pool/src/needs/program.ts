// Tells which program a command really runs: `mpirun -n 4 python3 -u sim.py a.dat` runs sim.py.

const SHELL = /^(ba|da|a|z|k|c|tc|fi)?sh$/;

/** Programs whose arguments are a command, each with its options that take a word which is not a number. */
const WRAPPERS: [program: RegExp, takesValue?: RegExp][] = [
  [/^(nice|ionice|nohup|setsid|stdbuf|taskset|chrt|exec|command|npx)$/],
  [/^env$/, /^(-[uC]|--unset|--chdir)$/],
  [/^time$/, /^(-[fo]|--format|--output)$/],
  [/^timeout$/, /^(-s|--signal)$/],
  [/^sudo$/, /^-[ug]$/],
  [/^numactl$/, /^-[imNC]$/],
  [/^xargs$/, /^(-[adEI]|--arg-file|--delimiter)$/],
  [/^parallel$/, /^(-[aIS]|--(arg-file|colsep|joblog|results|halt|tmpdir))$/],
  [/^(srun|salloc)$/, /^(-[ADJeopw]|--(account|job-name|partition|output|error|mpi))$/],
  [
    /^(mpirun|mpiexec|orterun|prterun)(\.\w+)?$/,
    /^--?([xHf]|hosts?|(host|machine|rank)file|wdir|(map|rank)-by|bind-to)$/,
  ],
];
/** Options of a wrapper that take two words. */
const TAKES_PAIR = /^--?(g?mca|g?env)$/;
/** A count, a duration, a CPU list or mask, or a variable's setting. */
const SETTING = /^(\d[\d.,:-]*[a-z%]?|0x[\da-f]+|\w+=.*)$/is;

const INTERPRETER = /^((python|pypy|perl|ruby|php|lua)[\d.]*|node(js)?|tsx|deno|bun|java|julia|Rscript|g?awk)$/;
/** An interpreter's options whose value is not its script. */
const INTERPRETER_VALUE = /^(-[WXrItF]|-cp|-classpath|--(require|import|loader|threads)|run)$/;
/** Those whose value is the code itself, or a module's name. */
const INLINE_CODE = /^(-[a-zA-Z]{0,2}[cemp]|--eval|--print)$/;

/** What these do depends on their directory, and on their target or subcommand. */
const PROJECT_TOOL =
  /^(g?make|ninja|cmake|ctest|meson|bazel|cargo|go|npm|pnpm|yarn|mvn|gradle|pytest|tox|snakemake|nextflow|git)$/;
/** These run something else in ways that are too many to follow, so only the very same words are alike. */
const OPAQUE = /^(docker|podman|singularity|apptainer|ssh|conda|mamba|micromamba|uv|poetry|pipenv|find|flock|perf|R)$/;

const SHELL_TOKEN = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^\s;|&'"\\])+|[;|&\n]+/gs;
const SHELL_GRAMMAR = /^(for|while|until|if|case|function|eval|source|[.{])$|^[^'"]*[(`]|^"?\$/;
const MOST_DEPTH = 8;

const baseOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** Equal for two commands that run the same program, whatever their arguments. It is a key, and not for showing. */
export function programOf(command: readonly string[], directory: string, depth = 0): string {
  const [first = '', ...words] = command;
  const name = baseOf(first);
  const verbatim = JSON.stringify([directory, command]);
  if (depth > MOST_DEPTH || OPAQUE.test(name)) return verbatim;
  const wrapper = WRAPPERS.find(([program]) => program.test(name));
  if (wrapper) {
    const inner = unwrap(words, wrapper[1]);
    if (inner.length === 0) return verbatim;
    // GNU parallel takes a line of shell in one word.
    const isLine = name === 'parallel' && /\s/.test(inner[0] ?? '');
    return isLine
      ? (programsOfLine(inner[0] ?? '', directory, depth) ?? verbatim)
      : programOf(inner, directory, depth + 1);
  }
  if (SHELL.test(name)) {
    const at = words.findIndex((word, index) => !/^[-+]/.test(word) && !/^[-+]\w*o$/i.test(words[index - 1] ?? ''));
    const operand = words[at];
    if (operand === undefined) return verbatim;
    const isLine = words.slice(0, at).some((word) => /^-\w*c/.test(word));
    return isLine ? (programsOfLine(operand, directory, depth) ?? verbatim) : resolve(operand, directory);
  }
  if (INTERPRETER.test(name)) return scriptOf(name, words, directory) ?? verbatim;
  if (PROJECT_TOOL.test(name)) {
    return JSON.stringify([name, directory, words.filter((word) => !word.startsWith('-') && !SETTING.test(word))]);
  }
  return first.includes('/') ? resolve(first, directory) : first;
}

function unwrap(words: string[], takesValue?: RegExp): string[] {
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (word.startsWith(':::')) break;
    if (TAKES_PAIR.test(word)) at += 2;
    else if (takesValue?.test(word)) at += 1;
    else if (!word.startsWith('-') && !SETTING.test(word)) return words.slice(at);
  }
  return [];
}

function scriptOf(interpreter: string, words: string[], directory: string): string | undefined {
  for (let at = 0; at < words.length && words[at] !== '-'; at++) {
    const word = words[at] ?? '';
    if (INTERPRETER_VALUE.test(word)) at += 1;
    else if (INLINE_CODE.test(word)) {
      // A module, such as pytest, mostly works on the project that it is run in.
      return JSON.stringify([interpreter.replace(/[\d.]+$/, ''), words[at + 1], word.endsWith('m') && directory]);
    } else if (!word.startsWith('-') && !SETTING.test(word)) return resolve(word, directory);
  }
  return undefined;
}

/** The programs of a list or a pipeline. Undefined for a line with loops, conditions or computed commands. */
function programsOfLine(line: string, directory: string, depth: number): string | undefined {
  const commands: string[][] = [[]];
  for (const token of line.match(SHELL_TOKEN) ?? []) {
    const current = commands.at(-1) ?? [];
    if (/^[;|&\n]/.test(token)) commands.push([]);
    else if (current.length > 0) current.push(token.replace(/^(['"])(.*)\1$/s, '$2'));
    else if (SHELL_GRAMMAR.test(token)) return undefined;
    else if (!SETTING.test(token)) current.push(token.replace(/^(['"])(.*)\1$/s, '$2'));
  }
  let here = directory;
  const programs: string[] = [];
  for (const command of commands) {
    if (command[0] === 'cd') here = resolve(command[1] ?? '~', here);
    else if (command.length > 0) programs.push(programOf(command, here, depth + 1));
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
