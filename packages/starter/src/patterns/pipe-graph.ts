// Finds a pipeline among processes, from the pipes on their standard input and output.

export interface Ends<Member> {
  member: Member;
  /** Pipes by their inodes. Undefined for anything else. */
  input: string | undefined;
  output: string | undefined;
}

export interface Link<Member> {
  /** Tells this stage from any other, for as long as its pipes last. */
  key: string;
  members: Member[];
}

/**
 * Each chain of two or more stages, first stage first. A stage is every process between the same two pipes, such as a
 * subshell and its commands. A pipe whose other end is in no stage leads outside, and joins nothing.
 */
export function findChains<Member>(ends: readonly Ends<Member>[]): Link<Member>[][] {
  const [read, written] = [new Set(ends.map(({ input }) => input)), new Set(ends.map(({ output }) => output))];
  const stages = new Map<string, Link<Member> & Omit<Ends<Member>, 'member'>>();
  for (const each of ends) {
    const input = written.has(each.input) ? each.input : undefined;
    const output = read.has(each.output) ? each.output : undefined;
    if (input === output) continue;
    const key = `${input}>${output}`;
    const stage = stages.get(key) ?? { key, input, output, members: [] };
    stage.members.push(each.member);
    stages.set(key, stage);
  }
  // Of several readers of one pipe the last wins: an inner pipeline comes after the subshell that started it.
  const readerOf = new Map([...stages.values()].map((stage) => [stage.input, stage]));
  const chains = [...stages.values()]
    .filter(({ input }) => input === undefined)
    .map((first) => {
      const chain = new Set([first]);
      for (const { output } of chain) {
        const next = output === undefined ? undefined : readerOf.get(output);
        if (next) chain.add(next);
      }
      return [...chain];
    });
  return chains.filter((chain) => chain.length > 1);
}
