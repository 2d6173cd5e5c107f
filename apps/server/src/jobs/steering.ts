import { messageOf } from '@scansion/protocol';
import { log } from '../log.ts';
import type { Control } from './control.ts';
import type { JobChange, Ledger } from './ledger.ts';

/** A job's frames wait while its starter is asked, so one that refuses or hangs is not asked every second. */
const RETRY_SECONDS = 10;

/** Carries out what each job's automatic tuner decides, as soon as it is committed. Answers with the way to stop. */
export function steerJobs(ledger: Ledger, control: Control): () => void {
  const busy = new Set<string>();
  const steer = ({ id }: JobChange) => {
    if (busy.has(id) || !ledger.running.get(id)?.wantsToSteer) return;
    busy.add(id);
    control.steer(id).then(
      () => busy.delete(id),
      (error) => {
        log.warn({ job: id, cause: messageOf(error) }, 'The tuner could not make its change');
        setTimeout(() => busy.delete(id), RETRY_SECONDS * 1000).unref();
      },
    );
  };
  ledger.on('changed', steer);
  return () => ledger.off('changed', steer);
}
