import {
  type Action,
  format,
  formatEnergy,
  formatGpuTime,
  formatMeanCores,
  isActive,
  type Job,
  type Throughput,
} from '@scansion/protocol';
import { AccountBar } from '../../../ui/AccountBar.tsx';
import { VERDICT_LOOKS } from '../../../ui/VerdictTag.tsx';
import { formatBusy, GpuBar } from '../../gpus/GpuPanel.tsx';
import { type Bar, Bars } from './Bars.tsx';
import styles from './figures.module.css';

export function Gains({ action: { before, after, predictedGain, measuredGain, verdict } }: { action: Action }) {
  const most = Math.max(before?.value ?? 0, after?.value ?? 0) || 1;
  const bar = (name: string, rate: Throughput | null, colour: Bar['colour']): Bar => ({
    name,
    share: (rate?.value ?? 0) / most,
    words: rate ? format(rate.value, rate.unit) : '–',
    colour,
  });
  return (
    <div className={styles.side}>
      <dl className={styles.figures}>
        <div>
          <dt>Predicted</dt>
          <dd>{format(predictedGain, 'gain')}</dd>
        </div>
        <div data-large data-tone={VERDICT_LOOKS[verdict].tone}>
          <dt>Measured</dt>
          <dd>{verdict === 'pending' ? '…' : format(measuredGain, 'gain')}</dd>
        </div>
      </dl>
      <Bars bars={[bar('Before', before, 'series-guide'), bar('After', after, 'series-first')]} />
    </div>
  );
}

export function Totals({ job }: { job: Job }) {
  const { wallSeconds, peakMemoryBytes } = job.totals;
  const { gpu, account } = job;
  const use =
    account.coreSeconds > 0
      ? { 'Cores useful': format(account.shares.useful, 'share') }
      : { 'Average use': formatMeanCores(job.totals) };
  const figures = {
    [isActive(job) ? 'Running for' : 'Took']: format(isActive(job) ? Math.floor(wallSeconds) : wallSeconds, 'seconds'),
    ...(gpu
      ? {
          'GPU busy': formatBusy(gpu.shares.busy, gpu.shares.unknown),
          Wasted: formatGpuTime(gpu.wastedSeconds),
          Energy: formatEnergy(gpu),
        }
      : { ...use, 'Peak memory': format(peakMemoryBytes, 'bytes') }),
  };
  return (
    <dl className={styles.ledger}>
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
          {name === 'Cores useful' && (
            <dd className={styles.account}>
              <AccountBar account={job.account} />
            </dd>
          )}
          {gpu && name === 'GPU busy' && (
            <dd className={styles.account}>
              <GpuBar amounts={gpu.shares} />
            </dd>
          )}
        </div>
      ))}
    </dl>
  );
}
