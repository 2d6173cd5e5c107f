import type { JobState, JobSummary } from '@scansion/protocol';
import {
  type Icon,
  IconBan,
  IconCheck,
  IconClock,
  IconEyeOff,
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

/** An attached job that was left running, or whose status nobody could learn. Nothing went wrong. */
const UNWATCHED = { label: 'Unwatched', tone: 'plain', icon: IconEyeOff } as const;

type Shown = Pick<JobSummary, 'state'> & Partial<Pick<JobSummary, 'paused' | 'headline'>>;

function lookOf({ state, paused, headline }: Shown) {
  if (state === 'running' && paused) return PAUSED;
  return state === 'lost' && headline?.tone === 'info' ? UNWATCHED : JOB_STATE_LOOKS[state];
}

export function StateTag({ job }: { job: Shown }) {
  const { label, tone, icon } = lookOf(job);
  return (
    <Tag tone={tone} icon={icon}>
      {label}
    </Tag>
  );
}
