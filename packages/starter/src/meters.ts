// Every meter. When a frame is full, the series of the earlier ones are kept.

import { DriverSet } from './drivers/driver-set.ts';
import { DRIVERS } from './drivers/index.ts';
import { GpuMeter } from './gpu/meter.ts';
import { GrowthMeter } from './monitor/growth.ts';
import { LeadMeter } from './monitor/lead.ts';
import type { Meter, WatchedJob } from './monitor/meter.ts';
import { Probes } from './monitor/probes.ts';
import { PythonPoolMeter } from './monitor/python-pools.ts';
import { StallMeter } from './monitor/stall.ts';
import { StartMeter } from './monitor/starts.ts';
import { WaitMeter } from './monitor/waits.ts';
import { Profiler } from './profile/profiler.ts';
import { Sampler } from './sampler/sampler.ts';

export async function makeMeters(job: WatchedJob): Promise<Meter[]> {
  const sampler = new Sampler(job);
  return [
    await DriverSet.of(DRIVERS, job),
    new WaitMeter(),
    sampler,
    new StartMeter(() => sampler.startingShare),
    new GpuMeter(job),
    new PythonPoolMeter(),
    new GrowthMeter(job),
    new StallMeter(job),
    new LeadMeter(job),
    new Probes(job),
    new Profiler(job, sampler),
  ];
}
