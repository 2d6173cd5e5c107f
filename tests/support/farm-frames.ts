import { FARM_FOCUS, hostFocus } from '@scansion/protocol';
import type { TestStarter } from './test-starter.ts';

/** A second of a farm of half-second tasks on two cores, with every worker taken. */
export function farmFrame(workers: number, atSeconds: number) {
  const status = {
    pattern: { kind: 'farm' as const, program: 'xargs' },
    knobs: [{ name: 'workers', value: workers, requested: workers, min: 1, max: 8, available: true }],
  };
  const job = { 'sample.seconds': 1, 'job.paused': 0, 'cpu.cores': workers, 'cpu.usableCores': 2 };
  const host = { 'cpu.waitingThreads': 0, 'host.cores': 2, 'host.busyCores': workers, 'host.idleCores': 2 - workers };
  const farm = { 'farm.generation': 1, 'farm.workers': workers, 'farm.busyWorkers': workers, 'farm.cpuCores': workers };
  const rates = { 'farm.tasksStarted': 2 * workers, 'farm.tasksPerSecond': 2 * workers };
  const times = { 'farm.taskSeconds': 0.5, 'farm.taskDeviationSeconds': 0.01 };
  const samples = { [hostFocus('box')]: { ...job, ...host }, [FARM_FOCUS]: { ...farm, ...rates, ...times } };
  return { atSeconds, status, samples };
}

export function work(starter: TestStarter, workers: number, fromSecond: number, toSecond: number) {
  const length = toSecond - fromSecond + 1;
  return starter.send(...Array.from({ length }, (_, index) => farmFrame(workers, fromSecond + index)));
}
