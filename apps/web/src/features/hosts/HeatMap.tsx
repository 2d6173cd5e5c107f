import { format, type Host, type LoadHistory } from '@scansion/protocol';
import { useCallback, useMemo } from 'react';
import { timeTicks } from '../../charts/ticks.ts';
import { CursorLayer } from '../../charts/time/CursorLayer.tsx';
import { useCursor } from '../../charts/time/cursor.ts';
import { shareOf } from '../../charts/time/span.ts';
import { freshContext, useDrawing } from '../../charts/useDrawing.ts';
import { ChoiceLink } from '../../ui/ChoiceLink.tsx';
import { Swatch } from '../../ui/Meter.tsx';
import type { Palette } from '../../ui/palette.ts';
import styles from './HeatMap.module.css';
import { formatPast, LOAD_COLOURS, ownerLoads, plotOf, poolLoads, traceOf } from './loadPlot.ts';

type Loads = (number | null)[];
interface Row {
  name: string;
  owner: Loads;
  pool: Loads;
}

/** The pool's load rises from the foot of a row, and leaves the owner's shade in sight above it. */
const POOL_HEIGHT = 0.45;
const TICKS = 5;

function paint(canvas: HTMLCanvasElement, palette: Palette, { owner, pool }: Row): void {
  const context = freshContext(canvas);
  if (!context) return;
  const [idle, ownerColour, poolColour] = [palette('border'), palette(LOAD_COLOURS.owner), palette(LOAD_COLOURS.pool)];
  const edge = (index: number) => Math.round((index * canvas.width) / owner.length);
  owner.forEach((load, index) => {
    if (load === null) return;
    const fill = (colour: string, alpha: number, share: number) => {
      const height = Math.round(canvas.height * share);
      context.fillStyle = colour;
      context.globalAlpha = alpha;
      context.fillRect(edge(index), canvas.height - height, edge(index + 1) - edge(index), height);
    };
    fill(idle, 1, 1);
    fill(ownerColour, load, 1);
    fill(poolColour, 1, POOL_HEIGHT * (pool[index] ?? 0));
  });
}

function Strip({ row }: { row: Row }) {
  const canvas = useDrawing(
    useCallback((element: HTMLCanvasElement, palette: Palette) => paint(element, palette, row), [row]),
  );
  return <canvas ref={canvas} role="img" aria-label={`The load of ${row.name} over time`} />;
}

function Readings({ rows, bucketSeconds }: { rows: Row[]; bucketSeconds: number }) {
  const seconds = useCursor((cursor) => cursor.seconds) ?? 0;
  const at = (loads: Loads) => loads[Math.max(0, loads.length - 1 + Math.round(seconds / bucketSeconds))];
  return (
    <div className={styles.readings}>
      {rows.map(({ name, owner, pool }) => (
        <p key={name}>
          <span>
            <Swatch colour={LOAD_COLOURS.owner} /> {format(at(owner), 'share')}
          </span>
          <span>
            <Swatch colour={LOAD_COLOURS.pool} /> {format(at(pool), 'share')}
          </span>
        </p>
      ))}
      <small>{seconds < 0 && formatPast(seconds)}</small>
    </div>
  );
}

export function HeatMap({ hosts, history, chosen }: { hosts: Host[]; history: LoadHistory; chosen: string }) {
  const { bucketSeconds } = history;
  const rows = useMemo(
    () =>
      hosts.flatMap(({ name, load }): Row[] => {
        const past = history.hosts.find((host) => host.name === name);
        return past ? [{ name, owner: ownerLoads(past), pool: poolLoads(past, load.poolCpu) }] : [];
      }),
    [hosts, history],
  );
  if (rows.length === 0) return null;
  const traces = rows.map(({ name, owner }) =>
    traceOf({ label: name, colour: LOAD_COLOURS.owner, shape: 'line' }, owner, bucketSeconds),
  );
  const plot = plotOf('the heat map', history, traces);
  return (
    <figure className={styles.map} aria-label="Heat map" data-dense={rows.length > 6 || undefined}>
      <div className={styles.names}>
        {rows.map(({ name }) => (
          <ChoiceLink key={name} state={{ host: name }} chosen={name === chosen}>
            {name}
          </ChoiceLink>
        ))}
      </div>
      <div>
        <div className={styles.strips}>
          {rows.map((row) => (
            <Strip key={row.name} row={row} />
          ))}
          <CursorLayer plot={plot} bandMargins={{ inset: 0 }} withoutTooltip />
        </div>
        <div className={styles.axis} aria-hidden>
          {timeTicks(plot.span.fromSeconds, 0, TICKS).map((seconds) => {
            const percent = 100 * shareOf(plot.span, seconds);
            const shift = percent < 5 ? 0 : percent > 95 ? 100 : 50;
            return (
              <span key={seconds} style={{ left: `${percent}%`, translate: `-${shift}%` }}>
                {formatPast(seconds)}
              </span>
            );
          })}
        </div>
      </div>
      <Readings rows={rows} bucketSeconds={bucketSeconds} />
      <figcaption className={styles.key}>
        <span>
          idle <i className={styles.ramp} /> the owner has every CPU
        </span>
        <span>
          <Swatch colour={LOAD_COLOURS.pool} /> the pool’s jobs
        </span>
        <span>
          <i className={styles.unheard} /> not heard
        </span>
      </figcaption>
    </figure>
  );
}
