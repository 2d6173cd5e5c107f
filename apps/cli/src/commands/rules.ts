// Built as a file of its own, so that no other command loads the rule language.
export { checkRules, printSchema, testRules } from '../rules/check.ts';
export { listRules } from '../rules/list.ts';
export { replayRule } from '../rules/replay.ts';
export { exportRules, importRules } from '../rules/transfer.ts';
