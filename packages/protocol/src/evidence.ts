import type { Unit } from './units.ts';

/** A figure that a conclusion rests on. */
export interface Evidence {
  name: string;
  meaning: string;
  value: number;
  unit: Unit;
}
