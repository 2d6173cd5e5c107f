// Why a host is out. Every reason starts with "It", so that a summary can put the host's name there.
import { type Filter, formatBytes, formatSeconds, RESERVED_LABEL } from '@scansion/protocol';
import type { Case } from './decide.ts';
import { type Offer, readingOf } from './offer.ts';
import { NOT_RESERVED } from './reserved.ts';
import { bytesNeeded, coresNeeded, hasCores, hasMemory } from './room.ts';
import { mayChange } from './variables.ts';

/** Calls `fail` once for each reason that it finds. `never` says that no waiting would help. */
type Check = (offer: Offer, subject: Case, fail: (reason: string, never?: boolean) => void) => void;

function needsBytes(offer: Offer, { demand }: Case, hadBytes: number): string {
  const { job } = demand;
  const needed = bytesNeeded(job, offer);
  const text = needed === job.allocation.memoryBytes ? demand.memoryText : formatBytes(needed);
  // Two sizes that differ may round to the same figure.
  return needed < hadBytes * 1.01 && text === formatBytes(hadBytes) ? `${formatBytes(needed - hadBytes)} more` : text;
}

const hasFewCores = (offer: Offer, { demand }: Case) => coresNeeded(demand.job.allocation, offer) > offer.size.cores;
const hasLittleMemory = (offer: Offer, { demand }: Case) => bytesNeeded(demand.job, offer) > offer.size.memoryBytes;
const isTooSmall = (offer: Offer, subject: Case) => hasFewCores(offer, subject) || hasLittleMemory(offer, subject);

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
    const { phrases, size } = offer;
    if (hasFewCores(offer, subject))
      fail(`${phrases.cores}, and the job needs ${subject.demand.job.allocation.cores}.`, true);
    if (hasLittleMemory(offer, subject)) {
      const grounds = subject.demand.leastBytes > 0 ? ', going by its earlier runs' : '';
      fail(`${phrases.memory}, and the job needs ${needsBytes(offer, subject, size.memoryBytes)}${grounds}.`, true);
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

  idleness({ host, phrases }, _subject, fail) {
    if (host.state === 'busy') fail(phrases.busy);
  },

  room(offer, subject, fail) {
    if (isTooSmall(offer, subject)) return;
    const { allocation } = subject.demand.job;
    const { now, phrases } = offer;
    if (!hasCores(allocation, now)) fail(`${phrases.freeCores}, and the job needs ${coresNeeded(allocation, offer)}.`);
    if (!hasMemory(subject.demand.job, now)) {
      fail(`${phrases.freeMemory}, and the job needs ${needsBytes(offer, subject, now.memoryBytes)}.`);
    }
  },

  held(offer, subject, fail) {
    const holder = subject.holds.holders[offer.slot];
    if (holder && !isTooSmall(offer, subject)) fail(holder.heldReason);
  },
};
