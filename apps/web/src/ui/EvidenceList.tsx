import { type Evidence, format } from '@scansion/protocol';
import styles from './EvidenceList.module.css';

export function EvidenceList({ evidence }: { evidence: Evidence[] }) {
  return (
    <dl className={styles.evidence}>
      {evidence.map(({ name, meaning, value, unit }) => (
        <div key={name}>
          <dt>
            {meaning} <code>{name}</code>
          </dt>
          <dd>{format(value, unit)}</dd>
        </div>
      ))}
    </dl>
  );
}
