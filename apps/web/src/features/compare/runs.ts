/** How each run is drawn, wherever it appears. The baseline is the quieter, and differs in more than colour. */
export const RUNS = [
  { key: 'a', label: 'A', colour: 'series-second', shape: 'dashed' },
  { key: 'b', label: 'B', colour: 'series-first', shape: 'area' },
] as const;

export type Run = (typeof RUNS)[number];
