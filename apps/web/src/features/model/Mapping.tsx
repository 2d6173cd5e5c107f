import { formatCount, formatNumber, type Mapping as StageMapping } from '@scansion/protocol';
import styles from './model.module.css';

/** How a pipeline would best spend its workers. */
export function Mapping({ mapping: { workers, stages } }: { mapping: StageMapping }) {
  return (
    <table className={styles.mapping}>
      <caption>Best use of {formatCount(workers, 'worker')}</caption>
      <tbody>
        {stages.map(({ name, replicas, busyWorkers, merged }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{merged ? 'merged' : formatCount(replicas, 'replica')}</td>
            <td>keeps {formatNumber(busyWorkers)} busy</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
