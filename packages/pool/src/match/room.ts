// How much of a host a new job could have, and whether that is enough.
import { type Host, type Resources, reservedOn } from '@scansion/protocol';
import { RESOURCES } from './resources/index.ts';
import { type Ask, type Free, fits, type Moment, type Supply } from './resources/resource.ts';
import type { Waiting } from './waiting.ts';

export interface Room extends Resources {
  jobs: number;
  free: Free[];
}

/** Its lists, like a job's asks, are in the order of RESOURCES. */
export interface Space extends Record<Moment, Room> {
  size: Resources;
  reserved: Resources;
  supplies: Supply[];
}

/** Only cores and memory have a field where there is none of them. */
function amountsOf(amountOf: (key: keyof Resources, index: number) => number | undefined): Resources {
  const amounts: Resources = { cores: 0, memoryBytes: 0 };
  for (const [index, { key }] of RESOURCES.entries()) {
    const amount = amountOf(key, index);
    if (amount) amounts[key] = amount;
  }
  return amounts;
}

export function spaceOf(host: Host, before?: Space): Space {
  const supplies = RESOURCES.map((resource, index) => resource.supplyOf(host, before?.supplies[index]));
  const roomAt = (moment: Moment, jobs: number): Room => {
    const free = supplies.map((supply) => supply[moment]);
    return { jobs, free, ...amountsOf((_, index) => free[index]?.amount ?? 0) };
  };
  return {
    size: amountsOf((key) => host[key]),
    reserved: reservedOn(host),
    supplies,
    now: roomAt('now', host.jobs.length),
    emptied: roomAt('emptied', 0),
  };
}

export const asksOf = (job: Waiting) => RESOURCES.map((resource) => resource.askOf(job));

export function hasRoom(asks: Ask[], { free }: Room): boolean {
  for (let index = 0; index < asks.length; index++) if (!fits(asks[index] as Ask, free[index] as Free)) return false;
  return true;
}

export const reservationOf = (allocation: Resources, size: Resources) =>
  amountsOf((key) => Math.min(allocation[key] ?? 0, size[key] ?? 0));

/** The share of its allocation that a job would get: 1 where it truly fits. */
export function fitOf(allocation: Resources, room: Room): number {
  return RESOURCES.reduce(
    (fit, { key }) => (allocation[key] ? Math.min(fit, (room[key] ?? 0) / allocation[key]) : fit),
    1,
  );
}
