import type { ReactNode } from 'react';
import styles from './Facts.module.css';
import type { TermName } from './meanings.ts';
import { Term } from './Term.tsx';

/** Those of `facts` that have a value, and then its children, which are pairs of `dt` and `dd`. */
export function Facts({ facts = {}, children }: { facts?: Record<string, ReactNode>; children?: ReactNode }) {
  return (
    <dl className={styles.facts}>
      {Object.entries(facts).flatMap(([name, value]) =>
        value ? [<dt key={name}>{name}</dt>, <dd key={`${name}:`}>{value}</dd>] : [],
      )}
      {children}
    </dl>
  );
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
