import { setImmediate } from 'node:timers/promises';
import type { Runner } from './runner.ts';

const LONGEST_TURN_MS = 10;
/** When the event loop was last seen to turn. */
let turnAtMs = 0;

/** Calls a function on this thread, for one item at a time. */
export function caller(task: (item: never, context: { signal: AbortSignal }) => unknown, signal: AbortSignal): Runner {
  const context = { signal };
  return {
    async run([item]) {
      try {
        const beforeMs = performance.now();
        const value = await task(item as never, context);
        const afterMs = performance.now();
        // Tasks that never really wait would starve timers, reports and an abort.
        if (afterMs - turnAtMs > LONGEST_TURN_MS) {
          await setImmediate();
          turnAtMs = performance.now();
        }
        const taskSeconds = (afterMs - beforeMs) / 1000;
        return { values: [value], taskSeconds, taskSquares: taskSeconds ** 2 };
      } catch (cause) {
        return { failedAt: 0, cause };
      }
    },
    close() {},
  };
}
