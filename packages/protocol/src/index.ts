// Nothing here loads zod, which would double the starter's start-up time.
// The schemas themselves are in `@scansion/protocol/schemas`.
export type * from './cluster.ts';
export * from './command-line.ts';
export type * from './comparison.ts';
export * from './cpu-list.ts';
export * from './focus.ts';
export * from './job.ts';
export * from './job-name.ts';
export * from './knobs.ts';
export * from './lanes.ts';
export * from './limits.ts';
export * from './live.ts';
export * from './metrics.ts';
export type * from './needs.ts';
export * from './once.ts';
export * from './overview.ts';
export * from './pool.ts';
export * from './presenting.ts';
export * from './refusal.ts';
export * from './report.ts';
export * from './room.ts';
export * from './rules.ts';
export type * from './schemas/index.ts';
export * from './search.ts';
export type { SlurmAdvice } from './slurm-advice.ts';
export * from './slurm-use.ts';
export * from './spmd.ts';
export * from './units.ts';
