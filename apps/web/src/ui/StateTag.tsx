import type { JobState, JobSummary } from '@scansion/protocol';
import {
  type Icon,
  IconBan,
  IconCheck,
  IconClock,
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

export function StateTag({ job }: { job: JobSummary }) {
  const { label, tone, icon } = job.state === 'running' && job.paused ? PAUSED : JOB_STATE_LOOKS[job.state];
  return (
    <Tag tone={tone} icon={icon}>
      {label}
    </Tag>
  );
}
