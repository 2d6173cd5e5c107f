import type { CoreClass, GpuClass } from '@scansion/protocol';
import type { ColourName } from './palette.ts';

/** A class has the colour of the state that its threads are in. */
export const CLASS_COLOURS: Record<CoreClass, ColourName> = {
  useful: 'state-running',
  spinning: 'state-sync',
  runtime: 'state-runtime',
  kernel: 'state-kernel',
  starved: 'state-waiting',
  blocked: 'state-io',
  idle: 'state-idle',
  unknown: 'state-other',
};

export const GPU_COLOURS: Record<GpuClass, ColourName> = {
  busy: 'state-running',
  idle: 'state-idle',
  shared: 'state-waiting',
  unknown: 'state-other',
};
