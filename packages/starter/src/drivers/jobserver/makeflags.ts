// Reads and rewrites the options that say how many tasks may run at once.

/** Variables follow ` -- `, and flags must come before them. */
const FLAGS = /^.*?(?=(^| )-- |$)/s;
const SLOT_FLAG = /^(-j\d*|--jobs(=\d*)?|--jobserver-(auth?|fds)=.*)$/s;

/** The -j on a command line: undefined if there is none, and 0 if it is no plain number. */
export function readJobsOption(words: readonly string[]): number | undefined {
  const end = words.findIndex((word) => /^(:::|--$)/.test(word));
  for (const [index, word] of words.slice(0, end < 0 ? undefined : end).entries()) {
    const value = word.match(/^(?:-[Bdeiknqrstuvw]*j|-P|--jobs(?:=|$)|--max-procs=?)(.*)$/)?.[1];
    if (value !== undefined) return Number((value || words[index + 1])?.match(/^\d+$/)?.[0] ?? 0);
  }
  return undefined;
}

/** A backslash keeps a space within its word. */
export const flagsOf = (makeflags: string): string[] => makeflags.match(FLAGS)?.[0].match(/(\\.|\S)+/gs) ?? [];

/** The jobserver that make would use: `R,W` or `fifo:PATH`. */
export function jobserverOf(makeflags: string): string | undefined {
  const found = flagsOf(makeflags).flatMap((flag) => flag.match(/^--jobserver-(?:auth?|fds)=(.*)$/s)?.[1] ?? []);
  return found.at(-1);
}

/** Clients differ on which of two jobservers they take, so the earlier one goes, with its count. */
export function withSlotFlags(makeflags: string, slotFlags: readonly string[]): string {
  const flags = flagsOf(makeflags);
  const isCount = (flag: string, at: number) => /^\d+$/.test(flag) && /^(-j|--jobs)$/.test(flags[at - 1] ?? '');
  const kept = flags.filter((flag, at) => !SLOT_FLAG.test(flag) && !isCount(flag, at));
  // The first word is the one-letter flags, with no dash, and is empty if there are none.
  const words = /^[^-]/.test(kept[0] ?? '') ? kept : ['', ...kept];
  const variables = makeflags.replace(FLAGS, '').trimStart();
  return [...words, ...slotFlags, ...(variables ? [variables] : [])].join(' ');
}
