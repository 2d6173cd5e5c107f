import { format } from '@scansion/protocol';
import { type CSSProperties, memo } from 'react';
import { moveInTree } from '../../ui/treeKeys.ts';
import type { Placed } from './layout.ts';
import { captionOf, LOOKS, type Look, lookOf, toneOf } from './looks.ts';
import styles from './SearchTree.module.css';

export function Mark({ look }: { look: Look }) {
  const Shape = LOOKS[look].icon;
  return (
    <span className={styles.mark} data-look={look}>
      <Shape size={12} stroke={3} aria-hidden />
    </span>
  );
}

interface Props {
  places: Placed[];
  live: boolean;
  chosen: string | undefined;
  onChoose: (key: string) => void;
}

export const SearchTree = memo(function SearchTree({ places, live, chosen, onChoose }: Props) {
  const columns = Math.max(...places.map(({ ancestors }) => ancestors.length + 1));
  // With a column for the hosts, the names would be cut to a letter. It scrolls instead.
  const layout = { '--columns': columns, ...(columns > 4 && { '--least': '190px' }) };
  const tabStop = chosen ?? places[0]?.node.key;
  return (
    <div className={styles.scroller}>
      <div className={styles.tree} data-live={live} style={layout as CSSProperties}>
        <span className={styles.root}>The job</span>
        <div className={styles.nodes} role="tree" aria-label="Hypotheses" onKeyDown={moveInTree}>
          {places.map(({ node, ancestors, row, rowsBelowParent, linesBelowParent }) => {
            const look = lookOf(node);
            const { name, detail } = captionOf(node, ancestors[0]);
            const share = node.share === null ? undefined : format(node.share, 'share');
            const place = {
              '--row': row,
              '--depth': ancestors.length,
              '--rows-below': rowsBelowParent,
              '--lines-below': linesBelowParent,
            };
            return (
              <div key={node.key} className={styles.place} style={place as CSSProperties} data-look={look}>
                <button
                  type="button"
                  role="treeitem"
                  className={styles.node}
                  data-tone={toneOf(node)}
                  aria-level={ancestors.length + 1}
                  aria-selected={node.key === chosen}
                  aria-label={[name, detail, LOOKS[look].label.toLowerCase(), share].filter(Boolean).join(', ')}
                  title={`${name}: ${LOOKS[look].label.toLowerCase()}`}
                  tabIndex={node.key === tabStop ? 0 : -1}
                  onClick={() => onChoose(node.key)}
                >
                  <Mark look={look} />
                  <b>{name}</b>
                  <small>{[detail, share ?? (look !== 'true' && look)].filter(Boolean).join(' · ')}</small>
                </button>
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
});
