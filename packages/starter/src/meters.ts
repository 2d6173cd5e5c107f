// Every meter. When a frame is full, the series of the earlier ones are kept.
import { DriverSet } from './drivers/driver-set.ts';
import { DRIVERS } from './drivers/index.ts';
import type { Meter, WatchedJob } from './monitor/meter.ts';
import { Probes } from './monitor/probes.ts';
import { WaitMeter } from './monitor/waits.ts';
import { Profiler } from './profile/profiler.ts';

export async function makeMeters(job: WatchedJob): Promise<Meter[]> {
  return [await DriverSet.of(DRIVERS, job), new WaitMeter(), new Probes(job), new Profiler(job)];
}
