import type { Filter, Match } from '@scansion/protocol';
import { type Icon, IconBan, IconCheck, IconClock } from '@tabler/icons-react';
import type { Tone } from '../../ui/Tag.tsx';

/** What the hosts that pass a filter have in common. */
export const FILTER_LABELS: Record<Filter, string> = {
  contact: 'In touch',
  draining: 'Not draining',
  size: 'Large enough',
  requirement: 'Meet the requirements',
  directory: 'Have the directory',
  idleness: 'Idle',
  room: 'Have room now',
  held: 'Not held for another job',
};

export const OUTCOME_LOOKS: Record<Match['outcome'], { label: string; tone: Tone; icon: Icon }> = {
  placed: { label: 'Next', tone: 'good', icon: IconCheck },
  waiting: { label: 'Busy now', tone: 'info', icon: IconClock },
  never: { label: 'Never fits', tone: 'warning', icon: IconBan },
};
