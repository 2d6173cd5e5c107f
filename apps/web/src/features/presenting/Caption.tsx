import type { Caption as CaptionData } from '@scansion/protocol';
import styles from './Caption.module.css';

/** On the wall, at its usual size. */
const TWO_LINES_CHARS = 170;

function Steps({ number, count }: NonNullable<CaptionData['step']>) {
  return (
    <span className={styles.steps}>
      <span className={styles.pips} aria-hidden>
        {Array.from({ length: count }, (_, at) => at + 1).map((step) => (
          <i key={step} data-reached={step <= number || undefined} />
        ))}
      </span>
      Step {number} of {count}
    </span>
  );
}

/** All its sizes follow the font size of what holds it. */
export function Caption({ caption: { title, text, step, countdown } }: { caption: CaptionData }) {
  return (
    <div className={styles.caption} data-long={text.length > TWO_LINES_CHARS || undefined}>
      <div className={styles.words} role="status" aria-label="Caption">
        {(title || step) && (
          <p className={styles.head}>
            {title && <strong>{title}</strong>}
            {step && <Steps {...step} />}
          </p>
        )}
        <p className={styles.text}>{text}</p>
      </div>
      {countdown && (
        <p className={styles.countdown} role="timer">
          {countdown.label} in <b>{countdown.seconds} s</b>
        </p>
      )}
    </div>
  );
}
