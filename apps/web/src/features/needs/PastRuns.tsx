import { format, formatNumber, type Needs } from '@scansion/protocol';
import { Link } from 'react-router';
import { jobRoute } from '../../api/urls.ts';
import { Ago } from '../../ui/Ago.tsx';
import { describeGrounds } from '../../ui/allocation.ts';
import { Quiet } from '../../ui/Panel.tsx';
import table from '../../ui/Table.module.css';
import styles from './needs.module.css';

export function PastRuns({ needs }: { needs: Needs }) {
  const { runs, runCount, usesInputSize } = needs;
  return (
    <details className={styles.runs}>
      <summary>Predicted from {describeGrounds(needs)}</summary>
      <table className={table.table}>
        <thead>
          <tr>
            <th>Run</th>
            {usesInputSize && <th>Input</th>}
            <th>Memory</th>
            <th>Cores</th>
            <th>Time</th>
          </tr>
        </thead>
        <tbody>
          {runs.map(({ id, host, startedAt, inputBytes, peakMemoryBytes, cores, seconds, isLowerBound }) => (
            <tr key={id}>
              <td title={host}>
                <Link to={jobRoute(id)}>
                  <Ago at={startedAt} />
                </Link>{' '}
                <small>on {host}</small>
              </td>
              {usesInputSize && <td>{format(inputBytes, 'bytes')}</td>}
              <td>
                {isLowerBound && '≥ '}
                {format(peakMemoryBytes, 'bytes')}
              </td>
              <td>{formatNumber(cores)}</td>
              <td>
                {isLowerBound && '≥ '}
                {format(seconds, 'seconds')}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {runCount > runs.length && <Quiet>These are the newest {runs.length}.</Quiet>}
      {runs.some(({ isLowerBound }) => isLowerBound) && <Quiet>≥ marks a run that was cut short.</Quiet>}
    </details>
  );
}
