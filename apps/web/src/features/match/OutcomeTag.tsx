import type { Match } from '@scansion/protocol';
import { Tag } from '../../ui/Tag.tsx';
import { OUTCOME_LOOKS } from './looks.ts';

/** `label` is for a wait that has another cause than a busy host. */
export function OutcomeTag({ outcome, label }: { outcome: Match['outcome']; label?: string }) {
  const { tone, icon, ...look } = OUTCOME_LOOKS[outcome];
  return (
    <Tag tone={tone} icon={icon}>
      {label ?? look.label}
    </Tag>
  );
}
