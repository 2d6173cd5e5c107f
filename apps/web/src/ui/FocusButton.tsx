import type { ReactNode } from 'react';
import styles from './FocusButton.module.css';
import { useUrlState } from './useUrlState.ts';

/** Turns the charts to one program or process, and back to the whole job. */
export function FocusButton({ focus, children }: { focus: string; children: ReactNode }) {
  const [params, change] = useUrlState();
  const chosen = params.get('focus') === focus && !params.has('view');
  return (
    <button
      type="button"
      className={styles.focus}
      aria-pressed={chosen}
      title={chosen ? 'Chart the whole job' : 'Chart this alone'}
      onClick={() => change({ focus: chosen ? undefined : focus, view: undefined })}
    >
      {children}
    </button>
  );
}
