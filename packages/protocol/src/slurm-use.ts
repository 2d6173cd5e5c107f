// A job's Slurm allocation against what it used. The server works it out for all starters, and a lone starter for itself.
import type { SlurmNodeUse, SlurmUse } from './answers/slurm.ts';
import type { Demand, ProgramRow, SlurmShare } from './schemas/index.ts';
import { adviseSlurm } from './slurm-advice.ts';
import type { CpuTotal } from './totals.ts';

/** What one starter knows. */
export interface SlurmPart extends CpuTotal {
  host: string;
  share: SlurmShare;
  /** Its step, if the job launched that itself. Such steps are taken to run one after another. */
  joinedStep: string | null;
  ranks: number;
  programs: readonly ProgramRow[];
  peakMemoryBytes: number | null;
  demand: Demand | undefined;
}

export interface RunOutcome {
  wallSeconds: number;
  /** Null while it runs, or if its end is unknown. */
  exitCode: number | null;
  outOfMemory: boolean;
}

type Naming = Pick<SlurmShare, 'cluster' | 'job' | 'step' | 'array'>;

export function slurmIdOf({ job, step, array }: Naming): string {
  return (array ? `${array.job}_${array.task}` : job) + (step === null ? '' : `.${step}`);
}

/** What a job's id starts with. */
export function idPrefixOf(cluster: string): string {
  return `${cluster.replace(/[^\w-]/g, '_').slice(0, 30)}-`;
}

/** The most that was needed at once: by the job's own starters, and by the greatest of its steps. */
function atOnce<Part extends Pick<SlurmPart, 'joinedStep'>>(
  parts: readonly Part[],
  amountOf: (part: Part) => number,
): number {
  const bySteps = new Map<string | null, number>();
  for (const part of parts) bySteps.set(part.joinedStep, (bySteps.get(part.joinedStep) ?? 0) + amountOf(part));
  const own = bySteps.get(null) ?? 0;
  bySteps.delete(null);
  return own + Math.max(0, ...bySteps.values());
}

export function peakMemoryOf(parts: readonly Pick<SlurmPart, 'joinedStep' | 'peakMemoryBytes'>[]): number | null {
  return atOnce(parts, ({ peakMemoryBytes }) => peakMemoryBytes ?? 0) || null;
}

export const launchesSteps = (programs: readonly ProgramRow[]) => programs.some(({ program }) => program === 'srun');

/** Whether the job launched a step, and no starter of any step has been heard from. */
export function missesSteps(parts: readonly SlurmPart[]): boolean {
  return parts.every(({ joinedStep }) => joinedStep === null) && parts.some(({ programs }) => launchesSteps(programs));
}

/** The first part names the job. */
export function slurmUseOf(parts: readonly SlurmPart[], run: RunOutcome): SlurmUse | null {
  const [first] = parts;
  if (!first) return null;
  const byNode = new Map<string, SlurmPart[]>();
  const inside = parts.filter(({ share }) => share.node);
  for (const part of inside) if (!byNode.get(part.host)?.push(part)) byNode.set(part.host, [part]);
  const most = (values: (number | null | undefined)[]) => Math.max(0, ...values.map((value) => value ?? 0));
  const cpusOf = (own: SlurmPart[]) => most(own.map(({ share }) => share.node?.cpus));
  const { memory } = first.share;
  const nodes = [...byNode].map(([name, own]) => ({
    name,
    cpus: cpusOf(own),
    memoryBytes: memory && memory.bytes * (memory.isPerCpu ? cpusOf(own) : 1),
    usedCores: own.reduce((total, { cpuSeconds }) => total + cpuSeconds, 0) / (run.wallSeconds || 1),
    peakMemoryBytes: peakMemoryOf(own),
  }));
  const limitSeconds = most(parts.map(({ share }) => share.limitSeconds)) || null;
  const earlierSeconds = most(parts.map(({ share, joinedStep }) => (joinedStep === null ? share.earlierSeconds : 0)));
  const bytesOf = ({ peakMemoryBytes, demand }: SlurmPart) => (peakMemoryBytes ?? 0) + (demand?.starterBytes ?? 0);
  const isWhole = inside.every(({ demand }) => demand) && !missesSteps(parts);
  const next = adviseSlurm({
    ...run,
    exitCode: isWhole ? run.exitCode : null,
    limitSeconds,
    earlierSeconds,
    givenBytes: most(nodes.map(({ memoryBytes }) => memoryBytes)),
    neededBytes: most([...byNode.values()].map((own) => atOnce(own, bytesOf))),
    coresPerTask: most(
      inside.map(({ demand, ranks, share }) => (demand?.cores ?? 0) / Math.max(ranks, share.node?.ownTasks ?? 1)),
    ),
  });
  const { cluster, job, step, array, restarts, partition } = first.share;
  return {
    id: slurmIdOf(first.share),
    ...{ cluster, job, step, array, restarts, partition },
    family: array && `${idPrefixOf(cluster)}${array.job}_`,
    nodes: nodes.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true })),
    ...(parts.some(({ isCpuLowerBound }) => isCpuLowerBound) && { isCpuLowerBound: true }),
    limitSeconds,
    usedSeconds: earlierSeconds + run.wallSeconds,
    next,
  };
}

/** Over all its nodes. */
export function allocationOf({ nodes }: SlurmUse): Omit<SlurmNodeUse, 'name'> {
  const total = (amount: Exclude<keyof SlurmNodeUse, 'name'>) =>
    nodes.reduce((sum, node) => sum + (node[amount] ?? 0), 0);
  const bytes = { memoryBytes: total('memoryBytes') || null, peakMemoryBytes: total('peakMemoryBytes') || null };
  return { cpus: total('cpus'), usedCores: total('usedCores'), ...bytes };
}
