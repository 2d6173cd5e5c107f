import type { Unit } from '@scansion/protocol';
import type { ColourName } from '../../ui/palette.ts';

export interface TraceSpec {
  label: string;
  /** Where the catalogue's words for its metrics will not do. */
  meaning?: string;
  /** Added together. */
  metrics: string[];
  /** Taken from their sum, where it was measured. */
  less?: string;
  colour: ColourName;
  /** A `limit` is a dashed step: what the others could reach. A `layer` lies on the layers before it. */
  shape: 'area' | 'line' | 'dashed' | 'limit' | 'layer';
  smoothingSeconds?: number;
}

export interface ChartSpec {
  title: string;
  unit: Unit;
  /** What the axis counts, where its labels do not say. */
  caption?: string;
  /** Whether its lines are all of one weight, with none there only for reference. */
  compares?: boolean;
  /** The axis reaches at least this. */
  leastPeak?: number;
  traces: TraceSpec[];
}
