// What the agent offers to the pool: the user's flags, checked against the machine, and the machine for the rest.
import { hostname, cpus as listProcessors, machine, totalmem } from 'node:os';
import { findCgroups, findMemoryLimit, readBootId, readQuotaCores } from '@scansion/procfs';
import { formatBytes, formatCount, formatCpuList, LIMITS, MOST_CPUS, parseCpuList, Refusal } from '@scansion/protocol';
import type { HostFacts } from '@scansion/protocol/schemas';
import { readAllowedCpus, readCpus } from '@scansion/starter/system';

const MEMORY_BYTES = { least: 16 * 2 ** 20, most: 2 ** 50 };

export interface AgentOptions {
  name?: string;
  cores?: number;
  cpus?: string;
  gpus?: string;
  memoryBytes?: number;
  labels: Record<string, string>;
}

export interface Offer {
  facts: Omit<HostFacts, 'enforces'>;
  cpus: number[];
  /** Offering more than there is can be meant, as for jobs that mostly wait. */
  warnings: string[];
}

function chooseCpus(list: string | undefined): number[] {
  if (list === undefined) return readCpus([process.pid]);
  const allowed = readAllowedCpus();
  const choices = `Choose from ${formatCpuList(allowed)}.`;
  const cpus = parseCpuList(list);
  if (!cpus) throw new Refusal('bad-input', `--cpus "${list}" is no list of CPUs, such as 0-3,8. ${choices}`);
  const missing = formatCpuList(cpus.filter((cpu) => !allowed.includes(cpu)));
  if (missing) throw new Refusal('bad-input', `--cpus names ${missing}, which this agent cannot use. ${choices}`);
  return cpus;
}

export function makeOffer(options: AgentOptions): Offer {
  const cpus = chooseCpus(options.cpus);
  const quotaCores = readQuotaCores(findCgroups(process.pid, 'cpu'));
  const usableCores = Math.max(1, Math.floor(Math.min(cpus.length, quotaCores)));
  const usableBytes = Math.min(totalmem(), findMemoryLimit(findCgroups(process.pid, 'memory'))?.bytes ?? Infinity);
  const { cores = usableCores, memoryBytes = usableBytes, labels } = options;
  const [ownCores, ownMemory] = [formatCount(usableCores, 'core'), formatBytes(usableBytes)];

  if (cores > MOST_CPUS) throw new Refusal('bad-input', `--cores is at most ${MOST_CPUS}. This agent has ${ownCores}.`);
  if (memoryBytes < MEMORY_BYTES.least || memoryBytes > MEMORY_BYTES.most) {
    const range = `Give from ${formatBytes(MEMORY_BYTES.least)} to ${formatBytes(MEMORY_BYTES.most)}`;
    throw new Refusal('bad-input', `--memory reads as ${formatBytes(memoryBytes)}. ${range}; there is ${ownMemory}.`);
  }
  const warnings: string[] = [];
  if (cores > usableCores) warnings.push(`--cores offers ${cores}, but this agent has ${ownCores}. Jobs will share.`);
  if (memoryBytes > usableBytes) {
    warnings.push(`--memory offers ${formatBytes(memoryBytes)}, but this agent has ${ownMemory}. Jobs may run out.`);
  }

  const machineName = hostname() || 'localhost';
  const facts = {
    name: options.name ?? machineName,
    machine: machineName,
    kernel: { bootId: readBootId(), memoryBytes: totalmem() },
    arch: machine(),
    processor: (listProcessors()[0]?.model ?? '').trim().slice(0, LIMITS.nameLength),
    cores,
    cpus: formatCpuList(cpus),
    memoryBytes,
    labels,
  };
  return { facts, cpus, warnings };
}

export function describeLimits({ memory, cores }: HostFacts['enforces']): string {
  if (memory && cores) return 'The memory and cores that a job asks for are enforced.';
  const why = 'no cgroup can be made for';
  if (memory) return `The memory that a job asks for is enforced. Its cores are only reserved: ${why} them.`;
  if (cores) return `The cores that a job asks for are enforced. Its memory is only reserved: ${why} it.`;
  return `The memory and cores that a job asks for are reserved, but not enforced: ${why} them.`;
}
