// HTCondor's own account of why each job waits. It reads every slot for that, so it is asked seldom, and only for a reader.
import { type Analysis, readAnalysis } from '@scansion/pool/condor';
import type { Ledger } from '../../jobs/ledger.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import { Allowance } from '../../limits/allowance.ts';
import { askCondor } from './client.ts';

const FRESH_MS = 30_000;
const CALLS = { everySeconds: 3, burst: 5 };

export class Analyses {
  readonly #ledger: Ledger;
  readonly #known = new Map<string, { askedAtMs: number; analysis?: Analysis | undefined }>();
  readonly #calls = new Allowance(1 / CALLS.everySeconds, CALLS.everySeconds * CALLS.burst);

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
    ledger.on('changed', ({ id, moved }) => moved && this.#known.delete(id));
  }

  /** The latest, for a job that is idle. If that is old, a new one is asked for, and the job's readers are told. */
  of({ job: { id, state }, pool }: Snapshot): Analysis | undefined {
    const { jobId, status } = pool?.condor ?? {};
    if (state !== 'queued' || status !== 'idle' || !jobId) return undefined;
    const known = this.#known.get(id) ?? { askedAtMs: -Infinity, analysis: undefined };
    if (performance.now() - known.askedAtMs > FRESH_MS && this.#calls.take()) {
      this.#known.set(id, Object.assign(known, { askedAtMs: performance.now() }));
      askCondor('condor_q', ['-better-analyze', jobId]).then(
        (output) => {
          known.analysis = readAnalysis(output);
          this.#ledger.tellChanged(id);
        },
        () => {},
      );
    }
    return known.analysis;
  }
}
