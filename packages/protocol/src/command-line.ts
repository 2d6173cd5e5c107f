// What a command runs, one level down: `mpirun -n 4 python3 sim.py` runs the command `python3 sim.py`, which runs a script.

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

const SHELL_TOKEN = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^\s;|&'"\\])+|[;|&\n]+/gs;

export type Inner =
  | { kind: 'command'; words: string[] }
  | { kind: 'shell-line'; line: string }
  | { kind: 'script'; path: string }
  | { kind: 'module' | 'code'; text: string | undefined }
  /** It runs something else, but its words do not say what. */
  | { kind: 'unknown' };

export const baseOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);
export const isSetting = (word: string) => SETTING.test(word);
/** Whether it is one of the shell's words that come before a command. */
export const leadsIn = (word: string) => /^(do|elif|else|if|then|until|while|[!({])$/.test(word);
export const unquote = (token: string) => token.replace(/^(['"])(.*)\1$/s, '$2');

/** Undefined for a program that does its own work. */
export function innerOf([first = '', ...words]: readonly string[]): Inner | undefined {
  const name = baseOf(first);
  const wrapper = WRAPPERS.find(([program]) => program.test(name));
  if (wrapper) {
    const inner = unwrap(words, wrapper[1]);
    if (inner[0] === undefined) return { kind: 'unknown' };
    // GNU parallel takes a line of shell in one word.
    if (name === 'parallel' && /\s/.test(inner[0])) return { kind: 'shell-line', line: inner[0] };
    return { kind: 'command', words: inner };
  }
  if (SHELL.test(name)) return innerOfShell(words);
  return INTERPRETER.test(name) ? innerOfInterpreter(words) : undefined;
}

/** The commands of a list or a pipeline, with their words still quoted. */
export function commandsOfLine(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of line.match(SHELL_TOKEN) ?? []) {
    if (/^[;|&\n]/.test(token)) commands.push([]);
    else commands.at(-1)?.push(token);
  }
  return commands.filter((tokens) => tokens.length > 0);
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

function innerOfShell(words: string[]): Inner {
  const at = words.findIndex((word, index) => !/^[-+]/.test(word) && !/^[-+]\w*o$/i.test(words[index - 1] ?? ''));
  const operand = words[at];
  if (operand === undefined) return { kind: 'unknown' };
  const isLine = words.slice(0, at).some((word) => /^-\w*c/.test(word));
  return isLine ? { kind: 'shell-line', line: operand } : { kind: 'script', path: operand };
}

function innerOfInterpreter(words: string[]): Inner {
  for (let at = 0; at < words.length && words[at] !== '-'; at++) {
    const word = words[at] ?? '';
    if (INTERPRETER_VALUE.test(word)) at += 1;
    else if (INLINE_CODE.test(word)) return { kind: word.endsWith('m') ? 'module' : 'code', text: words[at + 1] };
    else if (!word.startsWith('-') && !SETTING.test(word)) return { kind: 'script', path: word };
  }
  return { kind: 'unknown' };
}
