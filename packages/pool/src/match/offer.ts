import type { Bindings } from '@scansion/analysis/language';
import { format, type Host, isOpen } from '@scansion/protocol';
import type { Moment } from './resources/resource.ts';
import { type Space, spaceOf } from './room.ts';
import { describeReading, IDLE_SECONDS, idleSecondsOf, type Variable, valuesOf } from './variables.ts';

/** A host, with what every decision would otherwise work out again. */
export interface Offer extends Space {
  host: Host;
  /** Its number in a HostSet. */
  slot: number;
  /** Whether it takes jobs at all. */
  isOpen: boolean;
  values: Record<Moment, Bindings>;
  idleSeconds: number;
  /** The logarithms of its scores: of the MICRO_VARIABLES, and of each application benchmark that it has run. */
  microLogs: number[];
  applicationLogs: Map<string, number>;
  busyReason: string;
  readings: Map<string, string>;
}

/** The disk and the link differ a hundredfold between hosts and bound few jobs, so they are no part of a speed. */
export const MICRO_VARIABLES = ['bench.float', 'bench.integer', 'bench.memory'];

/** Speeds are kept as logarithms, so that means are geometric. NaN is unknown. */
export const logOf = (value: unknown) => (typeof value === 'number' && value > 0 ? Math.log(value) : Number.NaN);

export function byName({ host: a }: Offer, { host: b }: Offer): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}

export function offerOf(host: Host, slot: number, at: number, before?: Offer): Offer {
  const space = spaceOf(host, before);
  const values = { now: valuesOf(host, space.now, at), emptied: valuesOf(host, space.emptied, at) };
  const applications = host.benchmarks.results.filter(({ level, score }) => level === 'application' && score);
  return {
    host: { ...host },
    slot,
    isOpen: isOpen(host),
    values,
    idleSeconds: idleSecondsOf(host, at),
    microLogs: MICRO_VARIABLES.map((name) => logOf(values.now[name])),
    applicationLogs: new Map(applications.map(({ name, score }) => [name, logOf(score)])),
    busyReason: `It is busy with its owner's work, which takes ${format(host.load.cpu, 'share')} of its CPUs.`,
    readings: new Map(),
    ...space,
  };
}

/** Returns whether the host's time in the idle state has changed. */
export function advanceTo(offer: Offer, at: number): boolean {
  const seconds = idleSecondsOf(offer.host, at);
  if (seconds === offer.idleSeconds) return false;
  offer.idleSeconds = offer.values.now[IDLE_SECONDS] = offer.values.emptied[IDLE_SECONDS] = seconds;
  offer.readings.delete(IDLE_SECONDS);
  return true;
}

export function readingOf({ host, values, readings }: Offer, variable: Variable): string {
  const kept = readings.get(variable.name);
  if (kept !== undefined) return kept;
  const value = values.now[variable.name];
  const reading = describeReading(variable, host, value);
  // Jobs can ask for any number of names that the host lacks, so those are not kept.
  if (value !== undefined) readings.set(variable.name, reading);
  return reading;
}
