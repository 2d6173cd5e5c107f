// Sets of CPUs, written as Linux and `taskset -c` write them.

export const AFFINITY_KNOB = 'affinity';
export const MOST_CPUS = 4096;
const PART = /^(\d{1,4})(?:-(\d{1,4}))?$/;

/** `0-2,5` as [0, 1, 2, 5]. Undefined if it is no such list. */
export function parseCpuList(list: string): number[] | undefined {
  const cpus = new Set<number>();
  for (const part of list.trim().split(/\s*,\s*/)) {
    const [, first, last = first] = PART.exec(part) ?? [];
    if (!(Number(first) <= Number(last) && Number(last) < MOST_CPUS)) return undefined;
    for (let cpu = Number(first); cpu <= Number(last); cpu++) cpus.add(cpu);
  }
  return [...cpus].sort((a, b) => a - b);
}

/** `cpus` is in rising order. */
export function formatCpuList(cpus: readonly number[]): string {
  const firsts = cpus.filter((cpu, at) => cpus[at - 1] !== cpu - 1);
  const lasts = cpus.filter((cpu, at) => cpus[at + 1] !== cpu + 1);
  return firsts.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`)).join(',');
}
