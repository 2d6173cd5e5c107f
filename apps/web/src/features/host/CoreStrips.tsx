import { formatCount } from '@scansion/protocol';
import { useCallback } from 'react';
import { freshContext, useDrawing } from '../../charts/useDrawing.ts';
import { Swatch } from '../../ui/Meter.tsx';
import type { Palette } from '../../ui/palette.ts';
import styles from './host.module.css';

const SHOWN_SECONDS = 60;
/** Above this many, a core's strip is too thin for bars or a name, and its load is shown as a shade. */
const MOST_NAMED_CORES = 8;

function paint(canvas: HTMLCanvasElement, palette: Palette, coreLoads: number[][], cores: number): void {
  const context = freshContext(canvas);
  if (!context) return;
  const bars = cores <= MOST_NAMED_CORES;
  const [columnPixels, rowPixels] = [canvas.width / SHOWN_SECONDS, canvas.height / cores];
  const [columnGap, rowGap] = [columnPixels > 9 ? 2 : 1, bars ? 4 : rowPixels > 5 ? 1 : 0];
  const [busy, idle, unknown] = [palette('state-running'), palette('border'), palette('sunken')];
  for (let column = 0; column < SHOWN_SECONDS; column++) {
    const loads = coreLoads.at(column - SHOWN_SECONDS);
    const x = Math.round(column * columnPixels);
    const width = Math.round((column + 1) * columnPixels) - x - columnGap;
    for (let core = 0; core < cores; core++) {
      const load = loads?.[core];
      const y = Math.round(core * rowPixels);
      const height = Math.round((core + 1) * rowPixels) - y - rowGap;
      context.globalAlpha = load === undefined ? 0.4 : 1;
      context.fillStyle = load === undefined ? unknown : idle;
      context.fillRect(x, y, width, height);
      if (load === undefined) continue;
      const filled = bars ? Math.round(height * load) : height;
      context.globalAlpha = bars ? 1 : load;
      context.fillStyle = busy;
      context.fillRect(x, y + height - filled, width, filled);
    }
  }
}

export function CoreStrips({ coreLoads, cores }: { coreLoads: number[][]; cores: number }) {
  const canvas = useDrawing(
    useCallback(
      (element: HTMLCanvasElement, palette: Palette) => paint(element, palette, coreLoads, cores),
      [coreLoads, cores],
    ),
  );
  const named = cores <= MOST_NAMED_CORES ? Array.from({ length: cores }, (_, core) => core) : [0, cores - 1];
  return (
    <div className={styles.strips}>
      <div className={styles.names} data-ends={cores > MOST_NAMED_CORES || undefined} aria-hidden>
        {named.map((core) => (
          <span key={core}>core {core}</span>
        ))}
      </div>
      <canvas
        ref={canvas}
        style={{ height: Math.max(112, Math.min(cores * 16, 160), Math.min(cores * 2, 256)) }}
        role="img"
        aria-label={`The load of ${formatCount(cores, 'core')} over the last minute`}
      />
      <div className={styles.axis}>
        <span>{SHOWN_SECONDS} s ago</span>
        <span>
          <Swatch colour="state-running" /> busy <Swatch colour="border" /> idle
        </span>
        <span>now</span>
      </div>
    </div>
  );
}
