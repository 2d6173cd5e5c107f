// How Slurm writes spans of time and lists of nodes.

/** Any of sbatch's forms: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S. Undefined for anything else. */
export function readSlurmSeconds(text: string): number | undefined {
  const [, days, clock] = /^(?:(\d+)-)?(\d+(?::\d+){0,2})$/.exec(text) ?? [];
  if (clock === undefined) return undefined;
  const parts = clock.split(':').map(Number);
  const units = days !== undefined || parts.length === 3 ? [3600, 60, 1] : [60, 1];
  return parts.reduce((sum, part, at) => sum + part * (units[at] ?? 0), Number(days ?? 0) * 86_400);
}

/** `n[01-03,07],gpu1`. The list of a large cluster would not fit in one argument otherwise. */
export function compressNodeNames(names: string[]): string {
  const groups = new Map<string, { prefix: string; numbers: string[] }>();
  for (const name of names) {
    const [, prefix = name, digits = ''] = /^(.*?)(\d{1,9})$/.exec(name) ?? [];
    const key = `${digits.length} ${prefix}`;
    if (!groups.get(key)?.numbers.push(digits)) groups.set(key, { prefix, numbers: [digits] });
  }
  const compress = ({ prefix, numbers }: { prefix: string; numbers: string[] }) => {
    if (numbers.length === 1) return prefix + numbers[0];
    const ranges: [first: string, last: string][] = [];
    for (const number of numbers.toSorted()) {
      const range = ranges.at(-1);
      if (range && Number(range[1]) + 1 === Number(number)) range[1] = number;
      else ranges.push([number, number]);
    }
    return `${prefix}[${ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',')}]`;
  };
  return [...groups.values()].map(compress).join(',');
}
