// Pure: frames and their times go in; findings, advice and verdicts come out.

export { baselineOf, judgeGate, typicalOf } from './compare/gate.ts';
export { type ComparedRun, compareRuns } from './compare/index.ts';
export { judgeRerun } from './compare/rerun.ts';
export { fixBy, fixVariablesOf, withFixes } from './fixes/index.ts';
export { grantOf } from './grant.ts';
export { REPLAY_SECONDS, WHOLE_SAMPLES } from './history.ts';
export { DEFAULT_THRESHOLDS } from './hypotheses/index.ts';
export type { ActionRequest, JobFacts, Observation, SampleFrame } from './inputs.ts';
export { JobAnalysis, type RecordedAction, type RuleInput } from './job-analysis.ts';
export { byPrecedence, type Policy } from './policy.ts';
export type { SavedAnalysis } from './saved-analysis.ts';
export { median, seeded, tQuantile } from './statistics.ts';
export { rowOfSweep, summariseSweep, sweptValuesOf } from './sweeps/index.ts';
