import { format, type Job } from '@scansion/protocol';
import { IconAlertTriangle } from '@tabler/icons-react';
import { Tag } from '../../ui/Tag.tsx';
import { PART_LABELS, PARTS, partsOf } from './calls.ts';
import styles from './RankBars.module.css';

/** More ranks than this stand side by side, as columns. */
const MOST_ROWS = 12;
const LABELLED_EVERY = 8;

export function PartSwatch({ part }: { part: keyof typeof PART_LABELS }) {
  return <i className={styles.swatch} data-part={part} aria-hidden />;
}

interface Props {
  ranks: Job['ranks'];
  slow: Set<number>;
  /** Undefined if all ranks are on one host. */
  slowHosts: Set<string> | undefined;
  chosen: number | undefined;
  onChoose: (rank: number) => void;
}

/** Radio buttons, so that the arrow keys walk the ranks and all of them are one stop for Tab. */
export function RankBars({ ranks, slow, slowHosts, chosen, onChoose }: Props) {
  const dense = ranks.length > MOST_ROWS;
  return (
    <>
      <div className={dense ? styles.columns : styles.rows} role="radiogroup" aria-label="Rank">
        {ranks.map((row) => {
          const { rank, host = '' } = row;
          const fault = slow.has(rank) ? 'Slow' : slowHosts?.has(host) ? 'Slow host' : undefined;
          const parts = partsOf(row);
          const shares = parts
            ? PARTS.map((part) => `${PART_LABELS[part]} ${format(parts[part], 'share')}`)
            : ['unknown'];
          const description = `Rank ${rank}${slowHosts ? ` on ${host}` : ''}${fault ? `, ${fault.toLowerCase()}` : ''}: ${shares.join(', ')}`;
          return (
            <label key={rank} className={styles.rank} title={description} data-slow={fault !== undefined}>
              <input
                type="radio"
                name="rank"
                aria-label={description}
                checked={rank === chosen}
                onChange={() => onChoose(rank)}
              />
              <span className={styles.name}>
                {!dense && `rank ${rank}`}
                {!dense && slowHosts && <small> {host}</small>}
                {dense &&
                  (slow.has(rank) ? <IconAlertTriangle size={12} aria-hidden /> : rank % LABELLED_EVERY === 0 && rank)}
              </span>
              <span className={styles.bar} data-unknown={!parts}>
                {parts &&
                  PARTS.map((part) => <i key={part} data-part={part} style={{ flexGrow: 100 * parts[part] }} />)}
              </span>
              {!dense && (
                <span className={styles.useful}>
                  {parts ? (
                    <span>
                      <b>{format(parts.useful, 'share')}</b> <span className={styles.word}>useful</span>
                    </span>
                  ) : (
                    'unknown'
                  )}
                  {fault && (
                    <Tag tone="warning" icon={IconAlertTriangle}>
                      {fault}
                    </Tag>
                  )}
                </span>
              )}
            </label>
          );
        })}
      </div>{' '}
      {dense && slowHosts && slowHosts.size > 0 && (
        <p>
          <Tag tone="warning" icon={IconAlertTriangle}>
            Slow host: {[...slowHosts].join(', ')}
          </Tag>
        </p>
      )}
      {dense && slow.size > 0 && (
        <p>
          <Tag tone="warning" icon={IconAlertTriangle}>
            Slow: rank {[...slow].join(', ')}
          </Tag>
        </p>
      )}
    </>
  );
}
