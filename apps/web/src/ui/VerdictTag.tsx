import type { Verdict } from '@scansion/protocol';
import {
  type Icon,
  IconEqual,
  IconHourglass,
  IconQuestionMark,
  IconTrendingDown,
  IconTrendingUp,
} from '@tabler/icons-react';
import { Tag, type Tone } from './Tag.tsx';

export const VERDICT_LOOKS: Record<Verdict, { label: string; tone: Tone; icon: Icon }> = {
  pending: { label: 'Measuring', tone: 'info', icon: IconHourglass },
  helped: { label: 'Helped', tone: 'good', icon: IconTrendingUp },
  hurt: { label: 'Hurt', tone: 'critical', icon: IconTrendingDown },
  'no-change': { label: 'No change', tone: 'plain', icon: IconEqual },
  inconclusive: { label: 'Inconclusive', tone: 'plain', icon: IconQuestionMark },
};

export function VerdictTag({ verdict }: { verdict: Verdict }) {
  const { label, tone, icon } = VERDICT_LOOKS[verdict];
  return (
    <Tag tone={tone} icon={icon}>
      {label}
    </Tag>
  );
}
