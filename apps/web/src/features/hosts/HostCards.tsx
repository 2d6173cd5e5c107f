import { format, type Host } from '@scansion/protocol';
import { Link } from 'react-router';
import { jobRoute } from '../../api/urls.ts';
import styles from '../gpus/gpus.module.css';

export function HostCards({ host: { load, jobs } }: { host: Host }) {
  if (!load.cards?.length) return null;
  return (
    <table className={styles.table} aria-label="GPUs">
      <thead>
        <tr>
          <th>Card</th>
          <th>Held by</th>
          <th>Busy</th>
          <th>Memory</th>
          <th data-wide>Power</th>
        </tr>
      </thead>
      <tbody>
        {load.cards.map(({ uuid, index, model, busy, usedBytes, memoryBytes, watts, isInUse }) => {
          const job = jobs.find(({ cards }) => cards?.includes(uuid));
          const other = !isInUse ? 'nobody' : busy === null ? 'unknown' : 'its owner';
          return (
            <tr key={uuid}>
              <td title={uuid}>
                GPU {index} <small>{model}</small>
              </td>
              <td>{job ? <Link to={jobRoute(job.id)}>{job.name}</Link> : other}</td>
              <td>{format(busy, 'share')}</td>
              <td>
                {format(usedBytes, 'bytes')} <small data-wide>of {format(memoryBytes, 'bytes')}</small>
              </td>
              <td data-wide>{format(watts, 'watts')}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
