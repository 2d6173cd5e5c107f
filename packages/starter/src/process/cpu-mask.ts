// The CPUs that threads may run on.
import { readThreadIds } from '@scansion/procfs';
import { MOST_CPUS } from '@scansion/protocol';
import { getAffinity, setAffinity } from './libc.ts';

const OWN_THREAD = 0;

let keptTo: readonly number[] | undefined;

export function maskOf(cpus: readonly number[]): Buffer {
  const mask = Buffer.alloc(MOST_CPUS / 8);
  for (const cpu of cpus) mask[cpu >> 3] = (mask[cpu >> 3] ?? 0) | (1 << (cpu & 7));
  return mask;
}

export function cpusOfMask(mask: Buffer): number[] {
  const cpus: number[] = [];
  for (let at = 0; at < mask.length; at++) {
    for (let byte = mask[at] ?? 0, cpu = 8 * at; byte > 0; byte >>= 1, cpu++) if (byte & 1) cpus.push(cpu);
  }
  return cpus;
}

export function readMask(threadId: number): Buffer | undefined {
  const mask = maskOf([]);
  return getAffinity(threadId, mask) ? mask : undefined;
}

/** The CPUs that any of these threads may use, in rising order. */
export function readCpus(threadIds: readonly number[]): number[] {
  const cpus = new Set<number>();
  const [mask, previous] = [maskOf([]), maskOf([])];
  for (const threadId of threadIds) {
    if (!getAffinity(threadId, mask) || mask.equals(previous)) continue;
    mask.copy(previous);
    for (const cpu of cpusOfMask(mask)) cpus.add(cpu);
  }
  return [...cpus].sort((a, b) => a - b);
}

/** Pins this process, and so all that it starts. From then on no other CPU counts as allowed. */
export function keepToCpus(cpus: readonly number[]): void {
  const mask = maskOf(cpus);
  for (const threadId of readThreadIds(process.pid)) setAffinity(threadId, mask);
  keptTo = cpus;
}

/** The online CPUs of the cpuset. The kernel cuts a full mask down to just those, in cgroup v1 and v2 alike. */
export function readAllowedCpus(): number[] {
  const own = readMask(OWN_THREAD);
  if (!own) return [];
  setAffinity(OWN_THREAD, keptTo ? maskOf(keptTo) : maskOf([]).fill(0xff));
  const cpus = readCpus([OWN_THREAD]);
  setAffinity(OWN_THREAD, own);
  return cpus;
}
