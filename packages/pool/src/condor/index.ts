export { type Analysis, explainHold, readAnalysis } from './analysis.ts';
export { type CondorStatus, type LogState, readLog } from './event-log.ts';
export { type CondorPlan, labelsReadBy, planForCondor } from './plan.ts';
export { parentSlotOf, readSlots, SLOT_ATTRIBUTES } from './slots.ts';
