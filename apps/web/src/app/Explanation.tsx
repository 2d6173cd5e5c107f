import { Tooltip } from '@mantine/core';
import type { ExplainedProps } from '../ui/Term.tsx';
import styles from './Explanation.module.css';

const EVENTS = { hover: true, focus: true, touch: true };

export function Explanation({ label, lines }: ExplainedProps) {
  const text = lines.map((line, index) => (
    <p key={index}>
      {typeof line === 'string' ? (
        line
      ) : (
        <>
          <b>{line[0]}.</b> {line[1]}
        </>
      )}
    </p>
  ));
  return (
    <Tooltip label={text} events={EVENTS} position="top-start" openDelay={150}>
      <button type="button" className={styles.term}>
        {label}
      </button>
    </Tooltip>
  );
}
