// A task goes by its target or its argument, since all the tasks of a farm may run one program.
import { basename } from 'node:path';

const SOURCE = /\.(c|cc|cpp|cxx|c\+\+|cu|m|f|f90|f95|f03|rs|go|java|s|zig|ml|hs|tex)$/i;
const FILE = /[\w-]\.[a-z][a-z\d]{0,7}$/i;
/** The shell's own words, and what a recipe does before or after its work. */
const NOISE = /^(-|\d*[<>]|[|&;(){}:]*$|(true|false|do|done|then|fi|cd|\/dev\/null)$)/;
const LONGEST = 80;

/** The words of a command, with those of a `sh -c` script. */
export const wordsOf = (argv: readonly string[]) => argv.slice(1).flatMap((word) => word.split(/[\s'";]+/));

/** `shared` has the words that the farm's other tasks have too. Undefined if it has none of its own to give. */
export function nameTask(argv: readonly string[], shared: ReadonlySet<string>): string | undefined {
  const words = wordsOf(argv);
  const plain = words.filter((word) => !NOISE.test(word));
  const own = plain.filter((word) => !shared.has(word));
  const output = words[words.lastIndexOf('-o') + 1 || -1];
  const sources = own.filter((word) => SOURCE.test(word));
  const name =
    (sources.length === 1 ? sources[0] : own.find((word) => word === output)) ??
    own.findLast((word) => FILE.test(word)) ??
    own.at(-1);
  return name && (basename(name) || name).slice(-LONGEST);
}
