// Brings a stored job back to where its last commit left it, so that it can take more frames.
import type { JobAnalysis, Policy } from '@scansion/analysis';
import { Reel } from '../playback/reel.ts';
import { restoreAnalysis } from '../playback/restore.ts';
import { readSegment } from '../playback/segment.ts';
import { readJob } from '../store/read-jobs.ts';
import type { JobHead, JobRecord } from '../store/records.ts';
import type { Reader } from '../store/transaction.ts';
import { TapeWriter } from '../tape/tape.ts';
import { wallSecondsOf } from './outcome.ts';

export interface OpenJob {
  record: JobRecord;
  analysis: JobAnalysis;
  writer: TapeWriter;
}

export async function reopenJob(reader: Reader, head: JobHead, policy: Policy): Promise<OpenJob> {
  const writer = await TapeWriter.load(reader, head.key);
  const { tape } = writer;
  const segment = tape.tail.length > 0 && (await readSegment(reader, tape, Infinity));
  if (segment) {
    const reel = await Reel.load(reader, head, tape, segment, policy);
    await reel.windTo(Infinity);
    return { record: reel.record, analysis: reel.analysis, writer };
  }
  const stored = await readJob(reader, head);
  const end = { block: tape.blocks, earlier: [] };
  const analysis = await restoreAnalysis(reader, tape, stored, end, wallSecondsOf(stored.record), policy);
  return { record: stored.record, analysis, writer };
}
