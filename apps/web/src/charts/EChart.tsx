// The dashboard's one use of ECharts. It draws on a canvas and never writes HTML, so no text given to it is markup.

import { LineChart, type LineSeriesOption } from 'echarts/charts';
import { GridComponent, type GridComponentOption, MarkLineComponent } from 'echarts/components';
import { type ComposeOption, type ECharts, init, use as register } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import { useCallback, useEffect, useRef } from 'react';
import type { Palette } from '../ui/palette.ts';
import { COMMON } from './styles.ts';
import { useDrawing } from './useDrawing.ts';

register([LineChart, GridComponent, MarkLineComponent, CanvasRenderer]);

export type ChartOption = ComposeOption<LineSeriesOption | GridComponentOption>;

/** Fills its positioned parent. `option` is called only when the chart is about to be seen. */
export function EChart({ option }: { option: (palette: Palette, widthPixels: number) => ChartOption }) {
  const chart = useRef<ECharts>(null);
  const draw = useCallback(
    (element: HTMLDivElement, palette: Palette) => {
      const { clientWidth: width, clientHeight: height } = element;
      if (width === 0 || height === 0) return;
      chart.current ??= init(element);
      if (chart.current.getWidth() !== width || chart.current.getHeight() !== height) chart.current.resize();
      chart.current.setOption({ ...COMMON, ...option(palette, width) }, { replaceMerge: 'series', silent: true });
    },
    [option],
  );
  useEffect(
    () => () => {
      chart.current?.dispose();
      chart.current = null;
    },
    [],
  );
  // A chart that is off screen keeps its old width until it is drawn again, and must not widen the page.
  return (
    <div ref={useDrawing(draw)} style={{ position: 'absolute', inset: 0, overflow: 'hidden', pointerEvents: 'none' }} />
  );
}
