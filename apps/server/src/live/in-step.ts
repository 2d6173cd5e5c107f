// A busy server takes frames in groups. Each step then runs for many jobs in a row, with its code still in the cache.
import { setTimeout as delay } from 'node:timers/promises';

const STEP_MS = 40;
/** A frame waits only if this many others came in the last step's time. */
const CROWD = 4;

let step: Promise<void> | undefined;
let recent = { untilMs: 0, count: 0 };

export function inStep(): Promise<void> | undefined {
  const nowMs = performance.now();
  if (nowMs > recent.untilMs)
    recent = { untilMs: nowMs + STEP_MS, count: step || recent.count > 2 * CROWD ? CROWD : 0 };
  if (++recent.count <= CROWD) return undefined;
  step ??= delay(STEP_MS).then(() => {
    step = undefined;
  });
  return step;
}
