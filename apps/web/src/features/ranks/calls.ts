// What ranks did inside MPI, added up for drawing.
import { type RankRow, usefulShareOf } from '@scansion/protocol';

type Call = NonNullable<RankRow['calls']>[number];

export const PART_LABELS = {
  useful: 'Useful',
  pointToPoint: 'Point to point',
  wait: 'Waits',
  collective: 'Collectives',
};
export type Part = keyof typeof PART_LABELS;
export const PARTS = Object.keys(PART_LABELS) as Part[];

/** The shares of a rank's time. Null where the probe has not measured it. */
export function partsOf(rank: RankRow): Record<Part, number> | null {
  const useful = usefulShareOf(rank);
  if (useful === null) return null;
  const parts = { useful, pointToPoint: 0, wait: 0, collective: 0 };
  for (const { kind, seconds } of rank.calls ?? []) parts[kind] += seconds / rank.elapsedSeconds;
  return parts;
}

/** Each call over all of the ranks, with its share of their time, the longest first. */
export function callsOf(ranks: readonly RankRow[]): (Call & { share: number })[] {
  const elapsedSeconds = ranks.reduce((sum, rank) => sum + (rank.calls ? rank.elapsedSeconds : 0), 0);
  const sums = new Map<string, Call>();
  for (const call of ranks.flatMap(({ calls }) => calls ?? [])) {
    const { count = 0, seconds = 0, bytes = 0 } = sums.get(call.name) ?? {};
    sums.set(call.name, {
      ...call,
      count: count + call.count,
      seconds: seconds + call.seconds,
      bytes: bytes + call.bytes,
    });
  }
  return [...sums.values()]
    .map((call) => ({ ...call, share: elapsedSeconds > 0 ? call.seconds / elapsedSeconds : 0 }))
    .sort((a, b) => b.seconds - a.seconds);
}
