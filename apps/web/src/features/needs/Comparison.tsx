import { type CpuTotal, format, type JobNeeds, markCpuBound, type Prediction, type Unit } from '@scansion/protocol';
import { Term } from '../../ui/Term.tsx';
import styles from './needs.module.css';

interface Measure {
  name: string;
  unit: Unit;
  requested: number | null;
  predicted: Prediction | null | undefined;
  used: number | null | undefined;
}

/** The three on one scale: a bar for what was used, a band for the prediction's range, and a line for the request. */
function Scale({ unit, requested, predicted, used }: Measure) {
  // One figure alone has nothing to be compared with.
  if ([requested, predicted, used].filter((figure) => figure !== null && figure !== undefined).length < 2) return null;
  const most = 1.04 * Math.max(Number(unit === 'cores'), requested ?? 0, predicted?.high ?? 0, used ?? 0) || 1;
  const at = (value: number) => `${(100 * value) / most}%`;
  return (
    <div className={styles.scale} aria-hidden>
      {predicted && (
        <i data-mark="predicted" style={{ left: at(predicted.low), width: at(predicted.high - predicted.low) }} />
      )}
      <i data-mark="used" style={{ left: 0, width: at(used ?? 0) }} />
      {requested !== null && <i data-mark="requested" style={{ left: at(requested) }} />}
    </div>
  );
}

function formatRange({ low, high }: Prediction, unit: Unit): string {
  const [from, to] = [low, high].map((value) => format(value, unit === 'cores' ? 'count' : unit));
  return from === to ? '' : `${from} to ${to}`;
}

export function Comparison({
  requested,
  predicted,
  used,
  soFar,
  totals,
}: JobNeeds & { soFar: boolean; totals?: CpuTotal }) {
  const measures: Measure[] = [
    {
      name: 'Memory',
      unit: 'bytes',
      requested: requested.memoryBytes,
      predicted: predicted?.memoryBytes,
      used: used?.peakMemoryBytes,
    },
    ...((predicted?.gpuMemoryBytes ?? used?.gpuMemoryBytes)
      ? [
          {
            name: 'GPU memory',
            unit: 'bytes' as const,
            requested: null,
            predicted: predicted?.gpuMemoryBytes,
            used: used?.gpuMemoryBytes,
          },
        ]
      : []),
    { name: 'Cores', unit: 'cores', requested: requested.cores, predicted: predicted?.cores, used: used?.cores },
    { name: 'Time', unit: 'seconds', requested: null, predicted: predicted?.seconds, used: used?.seconds },
  ];
  return (
    <table className={styles.comparison}>
      <thead>
        <tr>
          <td />
          <th>
            <i data-mark="requested" /> <Term name="Requested" />
          </th>
          <th>
            <i data-mark="predicted" /> <Term name="Predicted" />
          </th>
          <th>
            <i data-mark="used" /> <Term name="Used" label={soFar ? 'So far' : 'Used'} />
          </th>
        </tr>
      </thead>
      <tbody>
        {measures.map((measure) => (
          <tr key={measure.name}>
            <th scope="row">
              {measure.name}
              <Scale {...measure} />
            </th>
            <td>{format(measure.requested, measure.unit)}</td>
            <td>
              {format(measure.predicted?.expected, measure.unit)}
              {measure.predicted && <small>{formatRange(measure.predicted, measure.unit)}</small>}
            </td>
            <td>
              <b>{markCpuBound((measure.unit === 'cores' && totals) || {}, format(measure.used, measure.unit))}</b>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
