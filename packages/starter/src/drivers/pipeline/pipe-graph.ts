// Finds a pipeline among processes, from the pipes on their standard input and output.

export interface Ends<Member> {
  member: Member;
  /** Pipes by their inodes. Undefined for anything else. */
  input: string | undefined;
  output: string | undefined;
}

/** Every process between the same two pipes, such as a subshell and its commands. */
export interface Link<Member> extends Omit<Ends<Member>, 'member'> {
  /** Tells this stage from any other, for as long as its pipes last. */
  key: string;
  members: Member[];
}

/** By key. A pipe that is not `joining` leads outside. */
export function findLinks<Member>(
  ends: readonly Ends<Member>[],
  joining: ReadonlySet<string | undefined>,
): Map<string, Link<Member>> {
  const links = new Map<string, Link<Member>>();
  for (const each of ends) {
    const [input, output] = [each.input, each.output].map((pipe) => (joining.has(pipe) ? pipe : undefined));
    if (input === output) continue;
    const key = `${input}>${output}`;
    const link = links.get(key) ?? { key, input, output, members: [] };
    link.members.push(each.member);
    links.set(key, link);
  }
  return links;
}

/** Each chain of two or more stages, first stage first. A pipe whose other end is in no stage joins nothing. */
export function findChains<Member>(ends: readonly Ends<Member>[]): Link<Member>[][] {
  const written = new Set(ends.map(({ output }) => output));
  const stages = findLinks(ends, new Set(ends.map(({ input }) => input).filter((pipe) => written.has(pipe))));
  // Of several readers of one pipe the last wins: an inner pipeline comes after the subshell that started it.
  // But one that leads on wins over one that does not, such as a command whose output its shell takes.
  const readers = [...stages.values()].sort((a, b) => Number(a.output !== undefined) - Number(b.output !== undefined));
  const readerOf = new Map(readers.map((stage) => [stage.input, stage]));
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
