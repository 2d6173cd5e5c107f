// What to ask of HTCondor for one job. It tests the requirements and the rank itself, for as long as the job waits.
import type { ClusterHost, JobSpec } from '@scansion/protocol';
import { judge } from '../cluster/judge.ts';
import { type BatchPlan, fitAllocation, isPossible, rank, verdictOn } from '../cluster/verdict.ts';
import { compileRank, compileRequirement, partsOf } from '../match/expressions.ts';
import type { Waiting } from '../match/waiting.ts';
import { isAttribute, OF_WHOLE_SLOT, toClassAd } from './classad.ts';

const MiB = 2 ** 20;
/** HTCondor's own default is the size of the program, in which not even the starter would fit. */
const DEFAULT_BYTES = 1024 * MiB;
/** For the starter and its recording. What is sent lies there twice: packed, and not. */
const SCRATCH_BYTES = 64 * MiB;

export interface CondorPlan extends BatchPlan {
  /** The lines of the submit file that differ between jobs. */
  request: string[];
}

/** The attributes of a slot that the job reads as labels. */
export function labelsReadBy({ require, rank }: Pick<JobSpec, 'require' | 'rank'>): string[] {
  const expressions = [...require.map(compileRequirement), ...(rank === null ? [] : [compileRank(rank)])];
  const variables = expressions.flatMap((expression) => expression.variables);
  return variables.flatMap(({ group, key }) => (group === 'labels' && isAttribute(key) ? key : []));
}

/** With no rank of its own, a job prefers the slots that our evidence says are faster. */
function rankFor({ spec }: Waiting, { ranked }: ReturnType<typeof rank>, slots: ClusterHost[]): string | undefined {
  if (spec.rank !== null) return toClassAd(compileRank(spec.rank).tree(), slots);
  const speeds = new Map(ranked.flatMap(({ row, speed }) => (row.basis === 'none' ? [] : [[row.name, speed]])));
  if (new Set(speeds.values()).size < 2) return undefined;
  const scored = slots.map((slot): ClusterHost => {
    const result = {
      name: 'speed',
      level: 'application',
      round: 0,
      score: speeds.get(slot.name) ?? null,
      note: null,
    } as const;
    return { ...slot, benchmarks: { ...slot.benchmarks, results: [result] } };
  });
  return toClassAd(compileRank('has(app.speed) ? app.speed : 1').tree(), scored);
}

export function planForCondor(asked: Waiting, slots: ClusterHost[], sentBytes: number, at: number): CondorPlan {
  const conditions = partsOf(asked.spec.require).map(compileRequirement);
  const judged = slots.map((slot, index) => judge(slot, index, asked, conditions, at, true));
  const possible = judged.filter(isPossible).map(({ node }) => node);
  const fitted = fitAllocation(asked.allocation, possible);
  const largestBytes = possible.reduce((most, { memoryBytes }) => Math.max(most, memoryBytes), 0) || DEFAULT_BYTES;
  const allocation =
    fitted.memoryFrom === 'default' ? { ...fitted, memoryBytes: Math.min(DEFAULT_BYTES, largestBytes) } : fitted;
  const job = { ...asked, allocation };
  const ranking = rank(job, judged);
  const requirements = conditions.map(({ tree, variables }) => {
    const text = toClassAd(tree(), slots);
    const isOfWhole = variables.some(({ name }) => OF_WHOLE_SLOT.test(name));
    return isOfWhole ? `(TARGET.DynamicSlot =?= true || ${text})` : text;
  });
  const lines = {
    request_cpus: allocation.cores,
    request_memory: `${Math.ceil(allocation.memoryBytes / MiB)}M`,
    request_gpus: allocation.gpus,
    request_disk: `${Math.ceil((SCRATCH_BYTES + 2 * sentBytes) / MiB)}M`,
    requirements: requirements.join(' && '),
    rank: rankFor(job, ranking, slots),
  };
  return {
    ...verdictOn('condor', { judged, ranking, needsHosts: false }, at),
    allocation,
    request: Object.entries(lines).flatMap(([name, value]) => (value ? `${name} = ${value}` : [])),
  };
}
