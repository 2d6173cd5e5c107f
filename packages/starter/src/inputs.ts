// Sizes up the files that a command names. It is on the path of every job's start, so its work is bounded.
import { createHash, type Hash } from 'node:crypto';
import { closeSync, constants, openSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Inputs } from '@scansion/protocol';

/** Of a longer command, words are taken at even steps, and stand for the rest. */
const MOST_WORDS = 256;
const MOST_FILES_READ = 8;
/** From each end of a file. */
const SAMPLE_BYTES = 8 * 1024;
const MOST_LINE_CHARS = 16 * 1024;

/** What follows is written, and may be there from the last run. */
const OUTPUT_OPTION = /^(-o|of|\d?>+|-{0,2}(out(put)?|log|dest(ination)?)([-_]?(file|path))?)$/i;
const CODE = /\.(sh|bash|py|[cm]?[jt]s|pl|rb|jl|r|lua|jar)$/i;
/** Reading one of these can block, or take what was meant for the job. */
const SPECIAL = /^\/(dev(?!\/shm\/)|proc|sys)\//;

/** The words that may name an input, including those in a line of shell and the FILE of `--option=FILE`. */
function candidatesOf(argv: readonly string[]): string[] {
  const shellAt = argv.findIndex((word) => /(^|\/)(ba|da|z|k)?sh$/.test(word));
  const words = argv.flatMap((word, at) => {
    const isLine = at > shellAt && shellAt >= 0 && /^-\w*c$/.test(argv[at - 1] ?? '');
    if (!isLine) return [word];
    const tokens = word.slice(0, MOST_LINE_CHARS).match(/'[^']*'|"[^"]*"|\d?>+|[^\s;|&<>()'"]+/g) ?? [];
    return tokens.map((token) => token.replace(/^['"]|['"]$/g, ''));
  });
  return words.flatMap((word, at) => {
    // A first word with no slash is looked for on PATH, and not here.
    if (at === 0 ? !word.includes('/') : OUTPUT_OPTION.test(words[at - 1] ?? '')) return [];
    const [, option, value = ''] = word.match(/^([\w-]+)=(.+)$/s) ?? [];
    if (option !== undefined) return OUTPUT_OPTION.test(option) ? [] : [word, value];
    return word === '' || word.startsWith('-') ? [] : [word];
  });
}

/** Content and not the time of change, which a copy, a checkout or a rerun that writes the same bytes would move. */
function addEnds(hash: Hash, path: string, sizeBytes: number): void {
  // It may have become a pipe since it was looked at.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
  try {
    const sample = Buffer.allocUnsafe(SAMPLE_BYTES);
    for (const position of new Set([0, Math.max(0, sizeBytes - SAMPLE_BYTES)])) {
      hash.update(sample.subarray(0, readSync(fd, sample, 0, SAMPLE_BYTES, position)));
    }
  } finally {
    closeSync(fd);
  }
}

/**
 * Of the files that a command names. Undefined if it names none. The program and its script are in the fingerprint,
 * since a new version may have new needs, but add nothing to the size.
 */
export function describeInputs(argv: readonly string[], directory: string): Inputs | undefined {
  const step = Math.max(1, argv.length / MOST_WORDS);
  const length = Math.min(argv.length, MOST_WORDS);
  const taken = Array.from({ length }, (_, at) => argv[Math.floor(at * step)] ?? '');
  let hash: Hash | undefined;
  let [bytes, fileCount] = [0, 0];
  for (const word of [...new Set(candidatesOf(taken))].slice(0, 2 * MOST_WORDS)) {
    try {
      const path = resolve(directory, word);
      const stat = SPECIAL.test(path) ? undefined : statSync(path, { throwIfNoEntry: false });
      if (!stat?.isFile()) continue;
      hash = (hash ?? createHash('sha256')).update(`${word}\0${stat.size}\0`);
      // On some shared disks every file is executable, but there the data has a suffix.
      const isProgram = word === argv[0] || CODE.test(word) || (stat.mode & 0o111 && !/\.\w+$/.test(word));
      if (!isProgram) bytes += stat.size * step;
      if (stat.size > 0 && ++fileCount <= MOST_FILES_READ) addEnds(hash, path, stat.size);
    } catch {
      // The word is no path, or the file is closed to us.
    }
  }
  return hash && { bytes: Math.round(bytes), fingerprint: hash.digest('hex').slice(0, 32) };
}
