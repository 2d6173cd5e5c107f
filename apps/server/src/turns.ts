import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 10;

/** For a long loop, which awaits the function after each step: live jobs and viewers get a turn every 10 ms. */
export function takingTurns(): () => Promise<void> {
  let turnEndsMs = performance.now() + TURN_MS;
  return async () => {
    if (performance.now() < turnEndsMs) return;
    await nextTurn();
    turnEndsMs = performance.now() + TURN_MS;
  };
}
