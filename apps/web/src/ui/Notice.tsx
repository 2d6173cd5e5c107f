import type { ReactNode } from 'react';
import styles from './Notice.module.css';
import { TONE_ICONS, type Tone } from './Tag.tsx';

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }) {
  const Shape = TONE_ICONS[tone];
  return (
    <div className={styles.notice} data-tone={tone} role={tone === 'critical' ? 'alert' : undefined}>
      <Shape size={16} aria-hidden />
      <div>{children}</div>
    </div>
  );
}

/** Why the server said no, in its own words. */
export function Refused({ error }: { error: { message: string } | null }) {
  return error && <Notice tone="critical">{error.message}</Notice>;
}
