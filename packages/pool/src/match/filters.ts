// Why a host is out. Every reason starts with "It", so that a summary can put the host's name there.
import { type Filter, format, formatBytes, formatCount, formatNumber, formatSeconds } from '@scansion/protocol';
import type { Case } from './decide.ts';
import type { Offer } from './offer.ts';
import { bytesNeeded, coresNeeded, hasCores, hasMemory } from './room.ts';
import { describeReading, mayChange } from './variables.ts';

/** Calls `fail` once for each reason that it finds. `never` says that no waiting would help. */
type Check = (offer: Offer, subject: Case, fail: (reason: string, never?: boolean) => void) => void;

/** Two sizes that differ may round to the same figure. */
function needsBytes(needed: number, had: number): string {
  const text = formatBytes(needed);
  return `the job needs ${needed < had * 1.01 && text === formatBytes(had) ? `${formatBytes(needed - had)} more` : text}`;
}

const hasFewCores = (offer: Offer, { job }: Case) => coresNeeded(job.allocation, offer) > offer.size.cores;
const hasLittleMemory = (offer: Offer, { job }: Case) => bytesNeeded(job.allocation, offer) > offer.size.memoryBytes;
const isTooSmall = (offer: Offer, subject: Case) => hasFewCores(offer, subject) || hasLittleMemory(offer, subject);

function whoHasCores({ reserved, ownerCores }: Offer): string {
  const owner = `its owner uses ${ownerCores}`;
  if (reserved.cores === 0) return owner;
  return `pool jobs have ${formatNumber(reserved.cores)}${ownerCores > 0 ? `, and ${owner}` : ''}`;
}

function whoHasMemory({ reserved, now }: Offer): string {
  if (now.machineBytes < now.unreservedBytes) return 'the machine has no more to give';
  return `pool jobs have ${formatBytes(reserved.memoryBytes)}`;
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
    const { cores, memoryBytes } = subject.job.allocation;
    const { size } = offer;
    if (hasFewCores(offer, subject)) {
      fail(`It offers ${formatCount(size.cores, 'core')}, and the job needs ${cores}.`, true);
    }
    if (hasLittleMemory(offer, subject)) {
      fail(`It offers ${formatBytes(size.memoryBytes)}, and ${needsBytes(memoryBytes, size.memoryBytes)}.`, true);
    }
  },

  requirement({ host, slot, values }, { demand }, fail) {
    for (const { now, expression } of demand.conditions) {
      if (now.has(slot)) continue;
      let readings = '';
      let never = true;
      for (const variable of expression.variables) {
        readings += `${readings ? ', and' : ':'} ${describeReading(variable, host, values.now)}`;
        never &&= !mayChange(variable, host);
      }
      fail(`It does not meet ${expression.text}${readings}.`, never);
    }
  },

  idleness({ host }, _subject, fail) {
    if (host.state !== 'busy') return;
    fail(`It is busy with its owner's work, which takes ${format(host.load.cpu, 'share')} of its CPUs.`);
  },

  room(offer, subject, fail) {
    if (isTooSmall(offer, subject)) return;
    const { allocation } = subject.job;
    const { now, size } = offer;
    if (!hasCores(allocation, offer, now)) {
      const free = `${formatNumber(now.cores)} of ${formatCount(size.cores, 'core')} free (${whoHasCores(offer)})`;
      fail(`It has ${free}, and the job needs ${formatNumber(coresNeeded(allocation, offer))}.`);
    }
    if (!hasMemory(allocation, offer, now)) {
      const free = `${formatBytes(now.memoryBytes)} of ${formatBytes(size.memoryBytes)} free (${whoHasMemory(offer)})`;
      fail(`It has ${free}, and ${needsBytes(bytesNeeded(allocation, offer), now.memoryBytes)}.`);
    }
  },

  held(offer, subject, fail) {
    const holder = subject.holds.holders[offer.slot];
    if (!holder || isTooSmall(offer, subject)) return;
    const { cores, memoryBytes } = holder.allocation;
    const needs = `${formatCount(cores, 'core')} and ${formatBytes(memoryBytes)}`;
    fail(`It is held for the earlier job ${holder.spec.name} (${holder.id}), which needs ${needs}.`);
  },
};
