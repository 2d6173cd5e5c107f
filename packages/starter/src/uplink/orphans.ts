// Delivers the spools that outlived their starters.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Frame, Refusal } from '@scansion/protocol';
import type { Endpoint } from './dial.ts';
import { SPOOL_SUFFIX, Spool } from './spool.ts';

function readFrame(line: string | undefined): Partial<Frame> {
  try {
    return JSON.parse(line ?? '') ?? {};
  } catch {
    return {};
  }
}

async function deliver(spool: Spool, endpoint: Endpoint): Promise<void> {
  const { connect } = await import('./connection.ts');
  const { identity, startedAt } = spool.header;
  const nowSeconds = () => Math.max(0, Date.now() - startedAt) / 1000;
  const lastHeardSeconds = Math.max(0, spool.changedAt - startedAt) / 1000;
  const connection = await connect(endpoint, { ...identity, live: false }, async () => {
    throw new Refusal('conflict', 'The job has ended.');
  });
  try {
    let last: Partial<Frame> = {};
    let lastSeq: number;
    do {
      const batch = spool.nextBatch();
      ({ lastSeq } = await connection.send(batch.lines, nowSeconds()));
      batch.delivered();
      last = { ...last, ...readFrame(batch.lines.at(-1)) };
    } while (!spool.isEmpty);
    if (last.end) return;
    // The starter was killed, so how the job ended is not known.
    const seq = Math.max(lastSeq, last.seq ?? 0) + 1;
    const end: Frame = {
      seq,
      atSeconds: last.atSeconds ?? lastHeardSeconds,
      end: { exitCode: null, cancelled: false },
    };
    await connection.send([JSON.stringify(end)], nowSeconds());
  } finally {
    connection.close();
  }
}

/** Sends the spools whose `url` is accepted. One that cannot be sent now is left for the next try. */
export async function deliverOrphans(directory: string, endpoint: Endpoint, accepts: (url: string | null) => boolean) {
  for (const name of readdirSync(directory).filter((file) => file.endsWith(SPOOL_SUFFIX))) {
    let spool: Spool | undefined;
    let delivered = false;
    try {
      spool = Spool.adopt(join(directory, name));
      if (!spool || !accepts(spool.header.url)) continue;
      await deliver(spool, endpoint);
      delivered = true;
    } catch (error) {
      // If the server is away, the other spools would each wait for it in vain.
      if (spool && !(error instanceof Refusal)) return;
    } finally {
      spool?.close(!delivered);
    }
  }
}
