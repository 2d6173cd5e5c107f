// What trying each count of workers is expected to gain over the rest of the run: what the count itself gives while it is
// tried, and what the best choice gives afterwards, once its throughput is known. This is the knowledge gradient.
import type { Belief } from '../patterns/farm/belief.ts';
import { THRIFT } from '../patterns/farm/model.ts';
import { normalFrom, seeded } from '../statistics.ts';

/** The curves are sorted by what a trial would measure on them, and cut into outcomes at these shares. */
const OUTCOMES = [0.04, 0.12, 0.28, 0.5, 0.72, 0.88, 0.96, 1];
/** A change must be expected to gain this share of the rest of the run, or of two minutes if that is less. */
const LEAST_WORTH = { share: 0.012, ofSeconds: 120 };
/** Work that a trial loses is lost for sure, while the run may end before it is earned back, and more trials follow it. */
const LOSS_WEIGHT = 3;

/** A side is open if one curve in ten has such a gain there, at some distance, and there is time for a few trials. */
const OPEN = { share: 0.9, gain: 1.15, distance: 1.3, trials: 4 };

export interface Outlook {
  workers: number;
  /** Those that may be tried, and the most that may ever be chosen. */
  candidates: readonly number[];
  most: number;
  measured: readonly number[];
  leftSeconds: number;
  /** For a count to be measured, if throughput is the present one's there. */
  trialSeconds(gain: number, workers: number): number;
  /** Of such a measurement, in the logarithm. */
  error: number;
}

/** For each curve, each count's throughput as a share of the best, with a slight preference for fewer workers. */
function sharesOf({ curves, counts }: Belief, most: number): Float64Array[] {
  const costs = new Float64Array(
    counts.filter((count) => count <= most).map((count) => THRIFT.measured * Math.log(count)),
  );
  return curves.map((curve) => {
    const worths = costs.map((cost, at) => (curve[at] as number) - cost);
    const best = worths.reduce((greatest, worth) => Math.max(greatest, worth));
    return worths.map((worth) => Math.exp(worth - best));
  });
}

/** The mean share, if for each outcome the count is chosen that is best over its curves. */
function bestAfter(shares: readonly Float64Array[], measured: readonly number[], cuts: readonly number[]): number {
  const totals = cuts.map(() => new Float64Array(shares[0]?.length ?? 0));
  for (let index = 0; index < shares.length; index++) {
    const row = shares[index] as Float64Array;
    const own = totals[cuts.findIndex((cut) => (measured[index] as number) < cut)] as Float64Array;
    for (let at = 0; at < row.length; at++) own[at] = (own[at] as number) + (row[at] as number);
  }
  return totals.reduce((total, own) => total + own.reduce((most, each) => Math.max(most, each)), 0) / shares.length;
}

/** The counts that are worth more than staying, the best first. Then those on a side of which nothing is known. */
export function prospectsOf(belief: Belief, outlook: Outlook): number[] {
  const { workers, candidates, leftSeconds, error } = outlook;
  const { curves, counts } = belief;
  const shares = sharesOf(belief, Math.max(workers, outlook.most));
  const [present, random] = [counts.indexOf(workers), seeded(104_729)];
  const noise = curves.map(() => error * normalFrom(random));

  const worthOf = (at: number, secondsOn: (gain: number) => number) => {
    const measured = curves.map((curve, index) => (curve[at] ?? 0) + (noise[index] ?? 0));
    const sorted = new Float64Array(measured).sort();
    const cuts = OUTCOMES.map((share) => sorted[Math.floor(share * sorted.length)] ?? Infinity);
    const after = bestAfter(shares, measured, cuts);
    let lost = 0;
    for (const row of shares) {
      const own = row[at] as number;
      lost += Math.min(leftSeconds, secondsOn(own / (row[present] as number))) * (1 - own);
    }
    return leftSeconds * after - (LOSS_WEIGHT * lost) / shares.length;
  };

  const least = LEAST_WORTH.share * Math.min(leftSeconds, LEAST_WORTH.ofSeconds + leftSeconds / 2);
  const kept = (leftSeconds * shares.reduce((total, row) => total + (row[present] ?? 0), 0)) / shares.length;
  const ranked = candidates
    .filter((count) => count !== workers)
    .map((count) => ({ count, worth: worthOf(counts.indexOf(count), (gain) => outlook.trialSeconds(gain, count)) }))
    .sort((a, b) => b.worth - a.worth);
  const isUnexplored = (count: number) =>
    outlook.measured.every((other) => (other - workers) * (count - workers) <= 0) &&
    Math.abs(Math.log(count / workers)) > Math.log(OPEN.distance) &&
    leftSeconds > OPEN.trials * outlook.trialSeconds(1, count) &&
    belief.gainAt(count, OPEN.share) > OPEN.gain;
  return [
    ...ranked.filter(({ worth }) => worth > kept + least),
    ...ranked.filter(({ count }) => isUnexplored(count)),
  ].map(({ count }) => count);
}
