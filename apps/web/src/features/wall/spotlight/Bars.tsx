import type { CSSProperties } from 'react';
import { type ColourName, cssColour } from '../../../ui/palette.ts';
import styles from './figures.module.css';

export interface Bar {
  name: string;
  /** Null where there is nothing to draw, and the words take the bar's place. */
  share: number | null;
  words: string;
  colour: ColourName;
  isLit?: boolean;
}

export function Bars({ bars, caption }: { bars: Bar[]; caption?: string }) {
  return (
    <figure className={styles.bars}>
      {caption && <figcaption>{caption}</figcaption>}
      {bars.map(({ name, share, words, colour, isLit }) => (
        <div key={name} data-lit={isLit || undefined}>
          <span>{name}</span>
          {share !== null && <i style={{ '--share': Math.min(1, share), color: cssColour(colour) } as CSSProperties} />}
          {share === null ? <small>{words}</small> : <b>{words}</b>}
        </div>
      ))}
    </figure>
  );
}
