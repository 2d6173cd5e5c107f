import type { Job } from '@scansion/protocol';
import { Quiet } from './Panel.tsx';
import { formatMoment } from './time.ts';

/** For a panel that shows a job's processes, programs or ranks. */
export function StaleLists({ job: { playback } }: { job: Job }) {
  if (typeof playback?.listsAtSeconds !== 'number') return null;
  return <Quiet>As of {formatMoment(playback.listsAtSeconds)}: too much to record each second.</Quiet>;
}
