// Brings a stored job back to where its last commit left it, so that it can take more frames.
import type { JobAnalysis, Policy } from '@scansion/analysis';
import { SampleLogWriter } from '../samples/sample-log.ts';
import { readJob } from '../store/read-jobs.ts';
import type { JobHead, JobRecord } from '../store/records.ts';
import type { Reader } from '../store/transaction.ts';
import { wallSecondsOf } from './outcome.ts';
import { restoreAnalysis } from './playback/restore.ts';
import { readSegment } from './playback/segment.ts';
import { SegmentPlayer } from './playback/segment-player.ts';

export interface OpenJob {
  record: JobRecord;
  analysis: JobAnalysis;
  writer: SampleLogWriter;
}

export async function reopenJob(reader: Reader, head: JobHead, policy: Policy): Promise<OpenJob> {
  const writer = await SampleLogWriter.load(reader, head.key);
  const { sampleLog } = writer;
  const segment = sampleLog.tail.length > 0 && (await readSegment(reader, sampleLog, Infinity));
  if (segment) {
    const player = await SegmentPlayer.load(reader, head, sampleLog, segment, policy);
    await player.advanceTo(Infinity);
    return { record: player.record, analysis: player.analysis, writer };
  }
  const stored = await readJob(reader, head);
  const end = { block: sampleLog.blocks, earlier: [] };
  const analysis = await restoreAnalysis(reader, sampleLog, stored, end, wallSecondsOf(stored.record), policy);
  return { record: stored.record, analysis, writer };
}
