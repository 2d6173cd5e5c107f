import { Button } from '@mantine/core';
import { IconZoomReset } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { formatMoment } from '../../ui/time.ts';
import type { Plot } from './chartOption.ts';
import styles from './time.module.css';
import { useZoom } from './useZoom.ts';

/** The key to the marks of a panel's charts, of which `plot` is any one, and the way out of a zoom. */
export function TimeTools({ plot, children }: { plot: Plot | undefined; children?: ReactNode }) {
  const [zoom, onZoom] = useZoom();
  const fault = plot?.marks.findings.find(({ severity }) => severity !== 'info');
  return (
    <div className={styles.tools}>
      {plot && plot.marks.actions.length > 0 && <span className={styles.actionKey}>action</span>}
      {fault && (
        <span className={styles.findingKey} data-tone={fault.severity}>
          finding
        </span>
      )}
      {plot?.resting === 'mean' && <span>Legends give averages</span>}
      {children}
      {zoom ? (
        <Button size="compact-xs" variant="default" leftSection={<IconZoomReset size={13} />} onClick={() => onZoom()}>
          Reset zoom ({formatMoment(zoom.fromSeconds)} to {formatMoment(zoom.toSeconds)})
        </Button>
      ) : (
        plot && <span>Drag across a chart to zoom</span>
      )}
    </div>
  );
}
