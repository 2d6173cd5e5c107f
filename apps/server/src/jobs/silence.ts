import { log } from '../log.ts';
import type { Draft } from './draft.ts';
import type { Ledger } from './ledger.ts';
import type { Links } from './links.ts';
import { starterState } from './local-processes.ts';
import { restMsOf } from './pace.ts';

const CHECK_SECONDS = 2;
const SECONDS_UNTIL_LOST = 3600;
/** For a job whose starters have all ended, while some of its tasks were never heard of. */
const SECONDS_UNTIL_OVER = 120;
/** A starter reports every second, or to a busy server every few. */
const SECONDS_UNTIL_LOOKED_AT = 4;

function noteStops(draft: Draft): void {
  for (const starter of draft.record.starters) {
    draft.setStopped(starter, !starter.end && starterState(starter.identity) === 'stopped');
  }
}

/**
 * Looks whether a silent job's starter is stopped, and else marks the job lost after an hour without a connected
 * starter or a frame. Answers with the way to stop.
 * It counts its own checks, so time that the server spent stopped or asleep is not held against a job.
 */
export function watchForSilence(ledger: Ledger, links: Links): () => void {
  const silentSeconds = new Map<string, number>();
  ledger.on('changed', ({ id }) => silentSeconds.delete(id));
  links.on('changed', (id) => silentSeconds.delete(id));

  const timer = setInterval(() => {
    for (const [id, snapshot] of ledger.running) {
      const { job, openStarters } = snapshot;
      const seconds = (silentSeconds.get(id) ?? 0) + CHECK_SECONDS;
      silentSeconds.set(id, seconds);
      if (seconds < SECONDS_UNTIL_LOOKED_AT + (restMsOf(snapshot, ledger.running.size) ?? 0) / 1000) continue;
      const isThere = job.stopped || openStarters.some((starter) => links.get(id, starter));
      const isLost = !isThere && seconds >= (openStarters.length > 0 ? SECONDS_UNTIL_LOST : SECONDS_UNTIL_OVER);
      ledger
        // A starter may have spoken while this waited its turn.
        .edit(id, (draft) => silentSeconds.has(id) && (isLost ? draft.setSilent(true) : noteStops(draft)))
        .catch((error) => log.error({ job: id, err: error }, "Could not note a job's silence"));
    }
  }, CHECK_SECONDS * 1000).unref();
  return () => clearInterval(timer);
}
