import type { Bindings } from '@scansion/analysis/language';
import type { Host } from '@scansion/protocol';
import { type Space, spaceOf } from './room.ts';
import { valuesOf } from './variables.ts';

/** A host is judged as it is now, and as it will be once the pool's jobs on it have ended. */
export type Moment = 'now' | 'emptied';

/** A host, with what every decision would otherwise work out again. */
export interface Offer extends Space {
  host: Host;
  /** Its number in a HostSet. */
  slot: number;
  /** Whether it takes jobs at all. */
  isOpen: boolean;
  values: Record<Moment, Bindings>;
}

export function offerOf(host: Host, slot: number, at: number, before?: Offer): Offer {
  const space = spaceOf(host, before);
  return {
    host: { ...host },
    slot,
    isOpen: host.state === 'idle' && !host.draining,
    values: { now: valuesOf(host, space.now, at), emptied: valuesOf(host, space.emptied, at) },
    ...space,
  };
}
