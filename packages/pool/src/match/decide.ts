// The decision for one job. The record is made by the steps that decide, so it cannot drift from them.
import { FILTERS, type Filter, type Match, type MatchedHost } from '@scansion/protocol';
import { type Case, CHECKS } from './filters.ts';
import type { Offer } from './offer.ts';
import { rankHosts } from './ranking.ts';
import { reservationOf } from './room.ts';
import { describeShortfall, whyChosen, whyWaiting } from './summary.ts';

/** `offers` are in the order of their names. */
export function decide(subject: Case, offers: Offer[]): Match {
  const { demand, holds, at } = subject;
  const rows = offers.map(
    ({ host }): MatchedHost => ({
      name: host.name,
      eligible: false,
      reasons: [],
      failures: [],
      score: null,
      parts: [],
      basis: 'none',
      expectedSeconds: null,
    }),
  );
  const funnel = FILTERS.map((filter: Filter) => {
    const check = CHECKS[filter];
    let row: MatchedHost | undefined;
    const fail = (reason: string, never = false) => {
      row?.reasons.push(reason);
      row?.failures.push({ filter, never });
    };
    let left = 0;
    offers.forEach((offer, index) => {
      row = rows[index];
      check(offer, subject, fail);
      if (row?.failures.length === 0) left++;
    });
    return { filter, left };
  });

  const eligible = offers.filter((_, index) => rows[index]?.failures.length === 0);
  const notNow = rows.filter(({ failures }) => failures.length > 0 && !failures.some(({ never }) => never));
  const notEver = rows.filter(({ failures }) => failures.some(({ never }) => never));
  const ranking = rankHosts(demand.job, eligible, offers);
  const out = [...notNow, ...notEver];
  const hosts = [...ranking.ranked.map(({ row }) => row), ...out];
  const [winner] = ranking.ranked;
  if (winner) {
    const { allocation } = demand.job;
    const reserved = reservationOf(allocation, winner.offer.size);
    const summary = whyChosen(winner, ranking, out) + describeShortfall(allocation, reserved);
    return { chosen: winner.row.name, outcome: 'placed', reserved, summary, hosts, funnel, at };
  }
  const outcome = notEver.length > 0 && notNow.length === 0 ? 'never' : 'waiting';
  const heldSlot = holds.slotToHold(demand);
  const summary = whyWaiting(notNow, notEver, offers.find(({ slot }) => slot === heldSlot)?.host.name);
  return { chosen: null, outcome, summary, hosts, funnel, at };
}
