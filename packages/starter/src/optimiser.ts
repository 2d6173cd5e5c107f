// V8 optimises any function that has run often, which for a starter takes half a CPU second in all, and 10 MB. Code
// that runs briefly once a second spends its time on cold caches, and never earns that back.
import { ownCpuSeconds } from './process/own-cpu.ts';

const WORTH_OPTIMISING = { afterCpuSeconds: 1, cores: 0.03 };

let isOptimising = true;

/** Call it now and then, once the job has started: a change of flags makes Node's own modules slower to load. */
export function optimiseIfBusy(): void {
  const isBusy = ownCpuSeconds() > WORTH_OPTIMISING.afterCpuSeconds + WORTH_OPTIMISING.cores * process.uptime();
  if (isBusy !== isOptimising) process.getBuiltinModule('node:v8').setFlagsFromString(isBusy ? '--opt' : '--no-opt');
  isOptimising = isBusy;
}
