// What a job used of the Slurm allocation that it ran in.
import { missesSteps, type SlurmPart, slurmUseOf } from '@scansion/protocol';
import type { AllocationReader } from '../../jobs/launcher-hooks.ts';
import { joinedStepOf } from '../../jobs/parts.ts';
import type { Starter } from '../../store/records.ts';

const STEPS_MISSED =
  'The steps that it launched with srun are not measured. To measure one, use: srun scansion run -- COMMAND';

function partsOf(starters: readonly Starter[]): SlurmPart[] {
  return starters.flatMap((starter) => {
    const { identity, status, end } = starter;
    if (!identity.slurm) return [];
    const { cpuSeconds = 0, isCpuLowerBound, peakMemoryBytes = null } = status.totals ?? {};
    const used = {
      cpuSeconds,
      isCpuLowerBound,
      peakMemoryBytes,
      programs: status.programs ?? [],
      ranks: status.ranks?.length ?? 0,
    };
    return {
      host: identity.host,
      share: identity.slurm,
      joinedStep: joinedStepOf(starter),
      demand: end?.demand,
      ...used,
    };
  });
}

export const allocation: AllocationReader = {
  holds: ({ slurm }) => Boolean(slurm),
  stepOf: ({ slurm }) => slurm?.step,
  describe: (starters, run) => ({ slurm: slurmUseOf(partsOf(starters), run) }),
  gapIn: (starters) => (missesSteps(partsOf(starters)) ? STEPS_MISSED : undefined),
};
