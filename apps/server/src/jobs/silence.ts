import { log } from '../log.ts';
import type { Ledger } from './ledger.ts';
import type { Links } from './links.ts';

const CHECK_SECONDS = 60;
const CHECKS_UNTIL_LOST = 60;
/** For a job whose starters have all ended, while some of its tasks were never heard of. */
const CHECKS_UNTIL_OVER = 2;

/**
 * Marks a running job lost after an hour without a connected starter or a frame. Answers with the way to stop.
 * It counts its own checks, so time that the server spent stopped or asleep is not held against a job.
 */
export function watchForSilence(ledger: Ledger, links: Links): () => void {
  const silentChecks = new Map<string, number>();
  ledger.on('changed', ({ id }) => silentChecks.delete(id));
  links.on('changed', (id) => silentChecks.delete(id));

  const timer = setInterval(() => {
    for (const [id, { openStarters }] of ledger.running) {
      if (openStarters.some((starter) => links.get(id, starter))) continue;
      const checks = (silentChecks.get(id) ?? 0) + 1;
      silentChecks.set(id, checks);
      if (checks < (openStarters.length > 0 ? CHECKS_UNTIL_LOST : CHECKS_UNTIL_OVER)) continue;
      ledger
        // A starter may have spoken while this waited its turn.
        .edit(id, (draft) => silentChecks.has(id) && draft.setSilent(true))
        .catch((error) => log.error({ job: id, err: error }, 'Could not mark a job lost'));
    }
  }, CHECK_SECONDS * 1000).unref();
  return () => clearInterval(timer);
}
