// Every driver. A job shows one pattern at a time: that of the first driver here to have found one.

import { affinity } from './affinity/driver.ts';
import { declared } from './declared/driver.ts';
import type { DriverKind } from './driver.ts';
import { farms } from './farms/driver.ts';
import { jobserverClients } from './jobserver/farms.ts';
import { mpi } from './mpi/driver.ts';
import { parallel } from './parallel/farm.ts';
import { shellPipeline } from './pipeline/driver.ts';
import { xargs } from './xargs/farm.ts';

export const DRIVERS: DriverKind[] = [
  declared,
  mpi,
  farms([xargs, parallel, jobserverClients]),
  shellPipeline,
  affinity,
];
