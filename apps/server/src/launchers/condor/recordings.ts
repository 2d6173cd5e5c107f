// Takes in the recordings that HTCondor has brought back. Of a job that was live, they add nothing.
import { attempt } from '@scansion/procfs';
import { LIMITS, maskSpec } from '@scansion/protocol';
import { jobIdentitySchema } from '@scansion/protocol/schemas';
import { Recording } from '@scansion/starter/recordings';
import type { Ledger } from '../../jobs/ledger.ts';
import { readLines } from '../../jobs/read-lines.ts';
import type { Launch } from './launches.ts';

/** A slot's files are as little trusted as its messages. */
export async function importRecordings(ledger: Ledger, job: string, launch: Launch): Promise<void> {
  const own = launch.recordings.flatMap((path) => {
    const recording = attempt(() => new Recording(path));
    const { data: identity } = jobIdentitySchema.safeParse(recording?.header.identity);
    return recording && identity?.job === job && identity.start?.of === launch.id
      ? { recording, identity: maskSpec(identity) }
      : [];
  });
  own.sort((a, b) => (a.identity.start?.number ?? 0) - (b.identity.start?.number ?? 0));
  for (const { recording, identity } of own.slice(-LIMITS.startersPerJob)) {
    const startedAt = Math.min(Date.now(), recording.header.startedAt);
    const take = (lines: string[]) =>
      ledger.edit(job, (draft) => {
        const starter = draft.join(identity, startedAt);
        for (const frame of readLines(job, lines).valid) draft.accept(starter, frame);
        return starter.lastSeq;
      });
    const lastSeq = await take([]);
    const lines: string[] = [];
    for (const frame of recording.frames(lastSeq)) {
      if (frame.seq > lastSeq && lines.push(JSON.stringify(frame)) === LIMITS.framesPerBatch)
        await take(lines.splice(0));
    }
    await take(lines);
  }
}
