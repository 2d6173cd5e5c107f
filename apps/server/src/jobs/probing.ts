import type { JobChange, Ledger } from './ledger.ts';
import type { Link, Links } from './links.ts';

/** An order stands until a frame shows it carried out, which takes a moment. */
const REPEAT_SECONDS = 5;
/** Frames that come late, as after an outage, tell of needs that may have passed. */
const FRESH_SECONDS = 3;

/** Switches on and off the finer measurements that each job's search asks for. Answers with the way to stop. */
export function probeJobs(ledger: Ledger, links: Links): () => void {
  const sent = new WeakMap<Link, Map<string, { text: string; atSeconds: number }>>();
  const probe = ({ id }: JobChange) => {
    const { orders = [], job, pool } = ledger.running.get(id) ?? {};
    // The search of the job's home does the asking.
    if (pool?.homeKey) return;
    for (const { starter, command } of orders) {
      const link = links.get(id, starter);
      if (!link || link.ageSeconds() - (job?.totals.wallSeconds ?? 0) > FRESH_SECONDS) continue;
      const [text, atSeconds] = [JSON.stringify(command), link.ageSeconds()];
      const lastByKind = sent.get(link) ?? new Map();
      const last = lastByKind.get(command.kind);
      if (last?.text === text && atSeconds - last.atSeconds < REPEAT_SECONDS) continue;
      sent.set(link, lastByKind.set(command.kind, { text, atSeconds }));
      // An order that fails still stands, and is sent again.
      link.send(command).catch(() => {});
    }
  };
  ledger.on('changed', probe);
  return () => ledger.off('changed', probe);
}
