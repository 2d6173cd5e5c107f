import type { JobSummary } from '@scansion/protocol';
import { type Icon, IconAlertOctagon, IconAlertTriangle, IconCircleCheck, IconInfoCircle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import styles from './Tag.module.css';

export type Tone = JobSummary['headline']['tone'] | 'plain';

/** A shape for each tone, so that colour is never the only signal. */
export const TONE_ICONS: Record<Tone, Icon> = {
  plain: IconInfoCircle,
  info: IconInfoCircle,
  good: IconCircleCheck,
  warning: IconAlertTriangle,
  critical: IconAlertOctagon,
};

export function Tag({ tone, icon: Shape, children }: { tone: Tone; icon?: Icon; children: ReactNode }) {
  return (
    <span className={styles.tag} data-tone={tone}>
      {Shape && <Shape size={13} stroke={2.4} aria-hidden />}
      {children}
    </span>
  );
}
