import { memo, useCallback } from 'react';
import type { Palette } from '../../ui/palette.ts';
import { Explained } from '../../ui/Term.tsx';
import { EChart } from '../EChart.tsx';
import { CursorLayer } from './CursorLayer.tsx';
import { chartOption, type Plot } from './chartOption.ts';
import { meaningsOf } from './meanings.ts';
import { Legend } from './Readouts.tsx';
import type { Span } from './span.ts';
import styles from './time.module.css';

export const TimeChart = memo(function TimeChart({ plot, onZoom }: { plot: Plot; onZoom?: (span?: Span) => void }) {
  const option = useCallback((palette: Palette, width: number) => chartOption(plot, palette, width), [plot]);
  return (
    <figure className={styles.chart} aria-label={plot.spec.title}>
      <figcaption>
        <h3>
          <Explained label={plot.spec.title} lines={meaningsOf(plot.traces)} /> <small>{plot.spec.caption}</small>
        </h3>
        <Legend plot={plot} />
      </figcaption>
      <div className={styles.canvas}>
        <EChart option={option} />
        <CursorLayer plot={plot} onZoom={onZoom} />
      </div>
    </figure>
  );
});
