import { format, type Job } from '@scansion/protocol';
import { AccountBar } from '../../ui/AccountBar.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { formatMoment } from '../../ui/time.ts';
import styles from './steps.module.css';

export function Steps({ job: { steps, totals } }: { job: Job }) {
  if (steps.length < 2) return null;
  return (
    <Panel title="Steps">
      <table className={styles.table}>
        <thead>
          <tr>
            <th>Step</th>
            <th>Start</th>
            <th>Time</th>
            <th>Of the run</th>
            <th data-wide>Memory</th>
            <th>Its cores</th>
          </tr>
        </thead>
        <tbody>
          {steps.map(({ name, fromSeconds, toSeconds, account, peakMemoryBytes }) => (
            <tr key={fromSeconds}>
              <td title={name}>{name}</td>
              <td>{formatMoment(fromSeconds)}</td>
              <td>{format(toSeconds - fromSeconds, 'seconds')}</td>
              <td>{format((toSeconds - fromSeconds) / totals.wallSeconds, 'share')}</td>
              <td data-wide>{format(peakMemoryBytes, 'bytes')}</td>
              <td className={styles.account}>
                <AccountBar account={account} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
