// Pure: frames and their times go in; findings, advice and verdicts come out.
export { REPLAY_SECONDS } from './history.ts';
export type { ActionRequest, JobFacts, Observation, SampleFrame } from './inputs.ts';
export { JobAnalysis, type SavedAnalysis } from './job-analysis.ts';
export { parseRule } from './rules/parse-rule.ts';
export type { Rule } from './rules/rule.ts';
export { testRule } from './rules/test-rule.ts';
