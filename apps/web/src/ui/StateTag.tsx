import type { JobState, JobSummary } from '@scansion/protocol';
import {
  type Icon,
  IconBan,
  IconCheck,
  IconClock,
  IconEyeOff,
  IconHandStop,
  IconPlayerPause,
  IconPlayerPlay,
  IconPlugOff,
  IconX,
} from '@tabler/icons-react';
import { Tag, type Tone } from './Tag.tsx';

export const JOB_STATE_LOOKS: Record<JobState, { label: string; tone: Tone; icon: Icon }> = {
  queued: { label: 'Queued', tone: 'plain', icon: IconClock },
  running: { label: 'Running', tone: 'info', icon: IconPlayerPlay },
  succeeded: { label: 'Succeeded', tone: 'good', icon: IconCheck },
  failed: { label: 'Failed', tone: 'critical', icon: IconX },
  cancelled: { label: 'Cancelled', tone: 'plain', icon: IconBan },
  lost: { label: 'Lost', tone: 'warning', icon: IconPlugOff },
};

const PAUSED = { label: 'Paused', tone: 'warning', icon: IconPlayerPause } as const;
/** By a signal, such as that of Ctrl-Z. */
const STOPPED = { label: 'Stopped', tone: 'warning', icon: IconHandStop } as const;

/** An attached job that was left running, or whose status nobody could learn. Nothing went wrong. */
const UNWATCHED = { label: 'Unwatched', tone: 'plain', icon: IconEyeOff } as const;

type Shown = Pick<JobSummary, 'state'> & Partial<Pick<JobSummary, 'paused' | 'stopped' | 'headline'>>;

export const isUnwatched = ({ state, headline }: Shown) => state === 'lost' && headline?.tone === 'info';

export function lookOf(job: Shown) {
  if (job.state === 'running' && job.stopped) return STOPPED;
  if (job.state === 'running' && job.paused) return PAUSED;
  return isUnwatched(job) ? UNWATCHED : JOB_STATE_LOOKS[job.state];
}

export function StateTag({ job }: { job: Shown }) {
  const { label, tone, icon } = lookOf(job);
  return (
    <Tag tone={tone} icon={icon}>
      {label}
    </Tag>
  );
}
