import { Button } from '@mantine/core';
import { formatNumber } from '@scansion/protocol';
import { IconZoomReset } from '@tabler/icons-react';
import { type CSSProperties, memo, useCallback, useMemo, useState } from 'react';
import { useCallTree } from '../../api/jobData.ts';
import { Refused } from '../../ui/Notice.tsx';
import { moveInTree } from '../../ui/treeKeys.ts';
import { useUrlState } from '../../ui/useUrlState.ts';
import styles from './FlameGraph.module.css';
import { ALL, type Frame, framesOf } from './flame.ts';

const percent = (share: number) => `${formatNumber(Math.round(1000 * share) / 10)}%`;

function describe({ name, place, share, ownShare }: Frame): string {
  return `${name}${place && ` (${place})`}: ${percent(share)} of the samples, ${percent(ownShare)} in its own code`;
}

interface FramesProps {
  frames: Frame[];
  /** The name of a function to pick out. */
  marked: string | null;
  onZoom: (node: number) => void;
  onPoint: (frame?: Frame) => void;
}

const Frames = memo(function Frames({ frames, marked, onZoom, onPoint }: FramesProps) {
  const top = frames.find(({ above }) => !above);
  const rows = Math.max(...frames.map(({ depth }) => depth + 1));
  return (
    <div
      className={styles.frames}
      style={{ '--rows': rows } as CSSProperties}
      role="tree"
      aria-label="Calls"
      onKeyDown={moveInTree}
      onPointerLeave={() => onPoint()}
    >
      {frames.map((frame) => (
        <button
          key={frame.node}
          type="button"
          role="treeitem"
          aria-level={frame.depth + 1}
          aria-selected={frame === top}
          aria-label={describe(frame)}
          tabIndex={frame === top ? 0 : -1}
          data-above={frame.above}
          data-marked={frame.name === marked}
          style={
            {
              left: `${100 * frame.left}%`,
              width: `${100 * frame.width}%`,
              '--depth': frame.depth,
              '--own': frame.ownShare / frame.share,
            } as CSSProperties
          }
          onClick={() => onZoom(frame.node)}
          onPointerEnter={() => onPoint(frame)}
          onFocus={() => onPoint(frame)}
        >
          <span>
            {frame.name} <small>{percent(frame.share)}</small>
          </span>
        </button>
      ))}
    </div>
  );
});

export const FlameGraph = memo(function FlameGraph({ job, profile }: { job: string; profile: string }) {
  const [params, change] = useUrlState();
  const { data: tree, error } = useCallTree(job, profile);
  // A frame's number means nothing in another profile.
  const zoom = params.get('profile') === profile ? Number(params.get('frame') ?? ALL) : ALL;
  const frames = useMemo(() => (tree ? framesOf(tree, zoom) : []), [tree, zoom]);
  const onZoom = useCallback(
    (node: number) => change({ profile, frame: node === ALL ? undefined : node }),
    [change, profile],
  );
  const [pointed, setPointed] = useState<Frame>();
  if (frames.length === 0) return <Refused error={error} />;
  return (
    <figure className={styles.flame} aria-label="Flame graph">
      <figcaption>
        <h3>Flame graph</h3>
        <span className={styles.hint}>
          Callers are above. Width is time; a stronger colour is more of it in the function’s own code.
        </span>
        {frames[0]?.above && (
          <Button
            size="compact-xs"
            variant="default"
            leftSection={<IconZoomReset size={13} />}
            onClick={() => onZoom(ALL)}
          >
            Reset zoom
          </Button>
        )}
      </figcaption>
      <p className={styles.readout}>{pointed ? describe(pointed) : 'Click a function to zoom to it.'}</p>
      <div className={styles.scroller}>
        <Frames frames={frames} marked={params.get('function')} onZoom={onZoom} onPoint={setPointed} />
      </div>
    </figure>
  );
});
