export { attachJob, hearEndingSignals } from './attach/attach.ts';
export { findTarget } from './attach/target.ts';
export { describeAttached, describeJob } from './identity.ts';
export { CannotRun, findExecutable } from './process/command.ts';
export { changeVariable, readOwnWords, takeInheritance } from './process/inheritance.ts';
export { exitNow } from './process/libc.ts';
export { runJob } from './starter.ts';
export { deliverOrphans } from './uplink/orphans.ts';
export type { RecordState, WatchOptions } from './watch.ts';
