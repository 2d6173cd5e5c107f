import type { ReactNode } from 'react';
import styles from './Facts.module.css';
import type { TermName } from './meanings.ts';
import { Term } from './Term.tsx';

/** Its children are pairs of `dt` and `dd`. */
export function Facts({ children }: { children: ReactNode }) {
  return <dl className={styles.facts}>{children}</dl>;
}

/** A few large numbers, each under its name. */
export function Figures({ figures }: { figures: Partial<Record<TermName, ReactNode>> }) {
  return (
    <dl className={styles.figures}>
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>
            <Term name={name as TermName} />
          </dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
