import type { ReactNode } from 'react';
import styles from './AnswerCard.module.css';
import { TONE_ICONS, type Tone } from './Tag.tsx';

interface Props {
  label: string;
  text: string;
  tone: Tone;
  /** Set close under the sentence. */
  under?: ReactNode;
  children?: ReactNode;
}

/** The one sentence that a screen opens with. */
export function AnswerCard({ label, text, tone, under, children }: Props) {
  const Shape = TONE_ICONS[tone];
  return (
    <section className={styles.answer} data-tone={tone} aria-label={label}>
      <div className={styles.headline}>
        <span className={styles.badge}>
          <Shape size={20} aria-hidden />
        </span>
        <div>
          <h2>{text}</h2>
          {under}
        </div>
      </div>
      {children}
    </section>
  );
}
