// Reads an xargs command line as getopt would.

export interface XargsOptions {
  /** The value of -P: undefined if there is none, and 0 for no limit. */
  workers: number | undefined;
  /** Whether anything but the system's limit bounds the input of one task. */
  splitsInput: boolean;
  /** The value of -a. */
  inputFile: string | undefined;
}

const SHORT_WITH_VALUE = 'adEILnPs';
/** Their value is optional, so it can only be joined on. */
const SHORT_WITH_JOINED_VALUE = 'eil';
const LONG_WITH_VALUE = {
  'arg-file': 'a',
  delimiter: 'd',
  'max-args': 'n',
  'max-chars': 's',
  'max-procs': 'P',
  'process-slot-var': '',
};

export function parseXargsOptions(argv: string[]): XargsOptions {
  const values = new Map<string, string | undefined>();
  const words = argv.slice(1);
  for (let word = words.shift(); word?.startsWith('-') && word !== '-' && word !== '--'; word = words.shift()) {
    if (word.startsWith('--')) {
      const [, name = '', joined] = word.match(/^--([^=]*)(?:=(.*))?$/s) ?? [];
      // A long option may be cut short.
      const letter = Object.entries(LONG_WITH_VALUE).find(([full]) => full.startsWith(name))?.[1];
      if (letter !== undefined) values.set(letter, joined ?? words.shift());
      else if (/^(max-l|rep)/.test(name)) values.set('l', joined);
      continue;
    }
    const at = [...word].findIndex((letter) => (SHORT_WITH_VALUE + SHORT_WITH_JOINED_VALUE).includes(letter));
    const letter = word[at];
    if (letter && SHORT_WITH_VALUE.includes(letter)) values.set(letter, word.slice(at + 1) || words.shift());
    else if (letter) values.set(letter, undefined);
  }
  const workers = Number(values.get('P'));
  return {
    workers: Number.isInteger(workers) && workers >= 0 ? workers : undefined,
    splitsInput: [...'nsLlIi'].some((letter) => values.has(letter)),
    inputFile: values.get('a'),
  };
}
