// Why a host is out. Every reason starts with "It", so that a summary can put the host's name there.
import { type Filter, formatSeconds, RESERVED_LABEL } from '@scansion/protocol';
import type { Demand } from './demands.ts';
import type { Closed } from './directories.ts';
import type { Holds } from './holds.ts';
import { type Offer, readingOf } from './offer.ts';
import { NOT_RESERVED } from './reserved.ts';
import { RESOURCES } from './resources/index.ts';
import { type Ask, fits, type Supply } from './resources/resource.ts';
import { hasRoom } from './room.ts';
import { mayChange } from './variables.ts';

/** A job, with the holds of those ahead of it. */
export interface Case {
  demand: Demand;
  holds: Holds;
  closed: Closed | undefined;
  at: number;
}

/** Calls `fail` once for each reason that it finds. `never` says that no waiting would help. */
type Check = (offer: Offer, subject: Case, fail: (reason: string, never?: boolean) => void) => void;

const isTooSmall = ({ host, supplies }: Offer, { demand }: Case) =>
  RESOURCES.some(
    ({ key, needed }, index) => needed(demand.asks[index] as Ask, host, supplies[index] as Supply) > (host[key] ?? 0),
  );

/** What the job needs of each resource on this host. */
function needsOf({ host, supplies }: Offer, { demand }: Case) {
  return RESOURCES.map((resource, index) => {
    const [ask, supply] = [demand.asks[index] as Ask, supplies[index] as Supply];
    return { resource, ask, supply, size: host[resource.key] ?? 0, needed: resource.needed(ask, host, supply) };
  });
}

export const CHECKS: Record<Filter, Check> = {
  contact({ host }, { at }, fail) {
    const since = (thenAt: number) => formatSeconds(Math.max(0, Math.round((at - thenAt) / 1000)));
    if (host.state === 'contact-lost') fail(`It is out of contact, and was last heard ${since(host.lastHeardAt)} ago.`);
    if (host.state === 'offline') fail(`It is offline: its agent stopped ${since(host.stateSinceAt)} ago.`);
  },

  draining({ host }, _subject, fail) {
    if (host.draining) fail('It is draining, and takes no new jobs.');
  },

  size(offer, subject, fail) {
    if (!isTooSmall(offer, subject)) return;
    for (const { resource, ask, size, needed } of needsOf(offer, subject)) {
      if (needed <= size) continue;
      const need = resource.formatNeed(needed, size, ask) + (ask.least > 0 ? ', going by its earlier runs' : '');
      fail(`It offers ${resource.format(size)}, and the job needs ${need}.`, true);
    }
  },

  requirement(offer, { demand }, fail) {
    for (const { now, expression } of demand.conditions) {
      if (now.has(offer.slot)) continue;
      if (expression.text === NOT_RESERVED) {
        fail(`It is reserved for jobs that require labels.reserved == "${offer.host.labels[RESERVED_LABEL]}".`, true);
        continue;
      }
      let readings = '';
      let never = true;
      for (const variable of expression.variables) {
        readings += `${readings ? ', and' : ':'} ${readingOf(offer, variable)}`;
        never &&= !mayChange(variable, offer.host);
      }
      fail(`It does not meet ${expression.text}${readings}.`, never);
    }
  },

  // The path stays out of the sentence, since a link may hide it.
  directory({ slot }, { closed }, fail) {
    const problem = closed?.problems.get(slot);
    if (problem) fail(`It cannot enter the job's directory: ${problem}.`, true);
  },

  idleness({ host, busyReason }, _subject, fail) {
    if (host.state === 'busy') fail(busyReason);
  },

  room(offer, subject, fail) {
    if (hasRoom(subject.demand.asks, offer.now) || isTooSmall(offer, subject)) return;
    for (const { resource, ask, supply, needed } of needsOf(offer, subject)) {
      if (fits(ask, supply.now)) continue;
      fail(`It has ${supply.freeText}, and the job needs ${resource.formatNeed(needed, supply.now.amount, ask)}.`);
    }
  },

  held(offer, subject, fail) {
    const holder = subject.holds.holders[offer.slot];
    if (holder && !isTooSmall(offer, subject)) fail(holder.heldReason);
  },
};
