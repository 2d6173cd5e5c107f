import styles from './Meter.module.css';
import { type ColourName, cssColour } from './palette.ts';

/** A bar that pictures a number written beside it, so screen readers skip it. */
export function Meter({ share, colour }: { share: number; colour: ColourName }) {
  const width = `${Math.round(Math.min(1, Math.max(0, share)) * 100)}%`;
  return (
    <span className={styles.track} aria-hidden>
      <span style={{ width, background: cssColour(colour) }} />
    </span>
  );
}

export function Swatch({ colour, dashed }: { colour: ColourName; dashed?: boolean }) {
  return <span className={dashed ? styles.dash : styles.swatch} style={{ color: cssColour(colour) }} aria-hidden />;
}
