import {
  type ByGpuClass,
  format,
  formatBytes,
  formatEnergy,
  formatGpuTime,
  GPU_CLASSES,
  type GpuAccount,
  gpuMetricOf,
  heldSecondsOf,
  isActive,
  type Job,
  METRICS,
  NOTABLY_UNKNOWN,
  type Throttle,
} from '@scansion/protocol';
import { ShareBar } from '../../ui/AccountBar.tsx';
import { GPU_COLOURS } from '../../ui/coreClasses.ts';
import { Figures } from '../../ui/Facts.tsx';
import { Swatch } from '../../ui/Meter.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import styles from './gpus.module.css';

const THROTTLES: Record<Throttle, string> = { power: 'its power limit', heat: 'heat', hardware: 'its hardware' };

export function GpuBar({ amounts, whole = 1 }: { amounts: ByGpuClass; whole?: number }) {
  const parts = GPU_CLASSES.map((name) => ({
    name,
    label: METRICS[gpuMetricOf(name)].label,
    share: amounts[name] / whole,
    colour: GPU_COLOURS[name],
  }));
  return <ShareBar parts={parts} />;
}

/** A figure that leaves out much of the time says so. */
export const formatBusy = (busy: number, unknown: number) =>
  unknown < NOTABLY_UNKNOWN ? format(busy, 'share') : busy > 0 ? `at least ${format(busy, 'share')}` : 'unknown';

function CardRow({
  card,
  isLive,
  namesHost,
}: {
  card: GpuAccount['cards'][number];
  isLive: boolean;
  namesHost: boolean;
}) {
  const { index, model, host, uuid, seconds, latest, memoryBytes, throttle, throttledSeconds } = card;
  const held = heldSecondsOf(card);
  const watts = isLive ? latest?.watts : card.meteredSeconds > 0 ? card.joules / card.meteredSeconds : null;
  return (
    <tr>
      <td title={uuid}>
        GPU {index} {namesHost && `on ${host} `}
        <small>{model}</small>
        {throttle && (
          <p>
            <small>
              Slowed by {THROTTLES[throttle]} {format(throttledSeconds / held, 'share')} of the time
            </small>
          </p>
        )}
      </td>
      <td className={styles.account}>
        <GpuBar amounts={seconds} whole={held} />
      </td>
      <td>{isLive ? format(latest?.busy, 'share') : formatBusy(seconds.busy / held, seconds.unknown / held)}</td>
      <td>
        {format(isLive ? latest?.memoryBytes : card.peakMemoryBytes, 'bytes')}{' '}
        {memoryBytes !== null && <small data-wide>of {formatBytes(memoryBytes)}</small>}
      </td>
      <td data-wide>
        {format(watts, 'watts')} {card.limitWatts !== null && <small>of {format(card.limitWatts, 'watts')}</small>}
      </td>
    </tr>
  );
}

export function GpuPanel({ job }: { job: Job }) {
  const { gpu } = job;
  if (!gpu) return null;
  const { shares, cards } = gpu;
  const isLive = isActive(job);
  const figures = {
    'GPU busy': formatBusy(shares.busy, shares.unknown),
    'GPU time wasted': formatGpuTime(gpu.wastedSeconds),
    'GPU memory': format(gpu.peakMemoryBytes, 'bytes'),
    'GPU energy': formatEnergy(gpu),
  };
  const legend = GPU_CLASSES.filter((name) => shares[name] >= 0.005).map((name) => (
    <span key={name} className={styles.legend} title={METRICS[gpuMetricOf(name)].meaning}>
      <Swatch colour={GPU_COLOURS[name]} /> {METRICS[gpuMetricOf(name)].label}
    </span>
  ));
  return (
    <Panel title="GPUs" aside={<span>{legend}</span>}>
      <div className={styles.figures}>
        <Figures figures={figures} />
      </div>
      <table className={styles.table}>
        <thead>
          <tr>
            <th>Card</th>
            <th>Its time</th>
            <th>{isLive ? 'Busy now' : 'Busy'}</th>
            <th>{isLive ? 'Memory' : 'Peak memory'}</th>
            <th data-wide>{isLive ? 'Power' : 'Mean power'}</th>
          </tr>
        </thead>
        <tbody>
          {cards.map((card) => (
            <CardRow key={card.uuid} card={card} isLive={isLive} namesHost={job.hosts.length > 1} />
          ))}
        </tbody>
      </table>
      <Quiet>Busy means that some kernel ran. It does not say how much of the card that kernel used.</Quiet>
    </Panel>
  );
}
