import { format, type RankRow } from '@scansion/protocol';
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
  ranks: RankRow[];
  slow: Set<number>;
  chosen: number | undefined;
  onChoose: (rank: number) => void;
}

/** Radio buttons, so that the arrow keys walk the ranks and all of them are one stop for Tab. */
export function RankBars({ ranks, slow, chosen, onChoose }: Props) {
  const dense = ranks.length > MOST_ROWS;
  return (
    <>
      <div className={dense ? styles.columns : styles.rows} role="radiogroup" aria-label="Rank">
        {ranks.map((row) => {
          const { rank } = row;
          const parts = partsOf(row);
          const shares = parts
            ? PARTS.map((part) => `${PART_LABELS[part]} ${format(parts[part], 'share')}`)
            : ['unknown'];
          const description = `Rank ${rank}${slow.has(rank) ? ', slow' : ''}: ${shares.join(', ')}`;
          return (
            <label key={rank} className={styles.rank} title={description} data-slow={slow.has(rank)}>
              <input
                type="radio"
                name="rank"
                aria-label={description}
                checked={rank === chosen}
                onChange={() => onChoose(rank)}
              />
              <span className={styles.name}>
                {!dense && `rank ${rank}`}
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
                  {slow.has(rank) && (
                    <Tag tone="warning" icon={IconAlertTriangle}>
                      Slow
                    </Tag>
                  )}
                </span>
              )}
            </label>
          );
        })}
      </div>{' '}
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
