import { format, formatCount, type RuleSummary, type TrackRecord } from '@scansion/protocol';
import { IconAlertOctagon, IconCheck, IconFlare, IconQuestionMark, IconZzz } from '@tabler/icons-react';
import { Tag } from './Tag.tsx';

const ORIGIN_LABELS: Record<RuleSummary['origin'], string> = {
  'built-in': 'built in',
  overridden: 'built in, changed',
  custom: 'custom',
};

export function OriginTag({ rule: { origin } }: { rule: RuleSummary }) {
  return <Tag tone={origin === 'built-in' ? 'plain' : 'info'}>{ORIGIN_LABELS[origin]}</Tag>;
}

function healthLook({ mode, health: { state, jobs, firing, lacking } }: RuleSummary) {
  if (state === 'broken') return { tone: 'critical', icon: IconAlertOctagon, label: 'Broken' } as const;
  if (firing > 0) return { tone: 'info', icon: IconFlare, label: `Fires on ${formatCount(firing, 'job')}` } as const;
  if (state === 'no-data') {
    return { tone: 'warning', icon: IconQuestionMark, label: `No data on ${formatCount(lacking, 'job')}` } as const;
  }
  if (state === 'ok') return { tone: 'good', icon: IconCheck, label: `Quiet on ${formatCount(jobs, 'job')}` } as const;
  return { tone: 'plain', icon: IconZzz, label: mode === 'off' ? 'Not running' : 'No job in scope' } as const;
}

export function HealthTag({ rule }: { rule: RuleSummary }) {
  const { label, ...look } = healthLook(rule);
  return <Tag {...look}>{label}</Tag>;
}

export function recordFigures({ fired, applied, helped, hurt, predictionError }: TrackRecord) {
  return {
    Fired: format(fired, 'count'),
    Applied: format(applied, 'count'),
    Helped: format(helped, 'count'),
    Hurt: format(hurt, 'count'),
    'Prediction error': format(predictionError, 'share'),
  };
}
