import { Button } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { format, type RankRow, usefulShareOf } from '@scansion/protocol';
import tableStyles from '../../ui/Table.module.css';
import { callsOf, PART_LABELS } from './calls.ts';
import { PartSwatch } from './RankBars.tsx';
import styles from './ranks.module.css';

const SHOWN_AT_FIRST = 5;

interface Props {
  ranks: RankRow[];
  chosen: RankRow | undefined;
  onAllRanks: () => void;
}

export function CallTable({ ranks, chosen, onAllRanks }: Props) {
  const [all, { toggle }] = useDisclosure();
  const calls = callsOf(chosen ? [chosen] : ranks);
  const title = chosen ? `Calls of rank ${chosen.rank}` : 'Calls of all ranks';
  return (
    <div className={styles.calls}>
      <header>
        <h3>{title}</h3>
        <span>
          {chosen
            ? `${format(usefulShareOf(chosen), 'share')} useful · ${chosen.program}, pid ${chosen.pid}${chosen.cpus && `, on CPUs ${chosen.cpus}`}`
            : 'Choose a rank for its own'}
        </span>
        {chosen && (
          <Button size="compact-xs" variant="default" onClick={onAllRanks}>
            Show all ranks
          </Button>
        )}
      </header>
      <table className={tableStyles.table} aria-label={title}>
        <thead>
          <tr>
            <th>Call</th>
            <th>Time</th>
            <th>Share</th>
            <th className={styles.count}>Count</th>
            <th>Bytes</th>
          </tr>
        </thead>
        <tbody>
          {calls.slice(0, all ? undefined : SHOWN_AT_FIRST).map(({ name, kind, seconds, share, count, bytes }) => (
            <tr key={name}>
              <td title={`${name}: ${PART_LABELS[kind]}`}>
                <PartSwatch part={kind} /> {name}
              </td>
              <td>{format(seconds, 'seconds')}</td>
              <td>{format(share, 'share')}</td>
              <td className={styles.count}>{format(count, 'count')}</td>
              <td>{format(bytes, 'bytes')}</td>
            </tr>
          ))}
          {calls.length === 0 && (
            <tr>
              <td colSpan={5}>{chosen?.calls === null ? 'Unknown' : 'None so far'}</td>
            </tr>
          )}
        </tbody>
      </table>
      {calls.length > SHOWN_AT_FIRST && (
        <Button size="compact-xs" variant="default" onClick={toggle}>
          {all ? 'Show fewer' : `Show all ${calls.length} calls`}
        </Button>
      )}
    </div>
  );
}
