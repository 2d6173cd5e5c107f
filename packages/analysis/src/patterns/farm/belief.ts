// What is believed of a farm's throughput by its count of workers: many curves, each as likely as any other.
// A curve is a shape plus a random walk in the logarithm of the count, so far from a measurement little is certain.
import { once } from '@scansion/protocol';
import { normalFrom, quantile, seeded } from '../../statistics.ts';
import { DRAWS, logRateOf, type Prior, type Shape, shapeFrom } from './shapes.ts';

const CURVES = 160;
const [SHAPES, MOVES] = [700, 10];
/** The share of the curves on which what was measured long ago no longer holds. */
const CHANGED_SHARE = 0.12;
/** Small counts are all there. Larger ones are this factor apart, or as much more as keeps them few. */
const GRID = { ratio: 1.07, mostCounts: 48 };
/** Always the same, so that the same knowledge gives the same belief. */
const NORMALS = once(() => {
  const random = seeded(7919);
  return Array.from({ length: 16_381 }, () => normalFrom(random));
});

export interface Measurement {
  workers: number;
  logRate: number;
  /** The standard error of that. */
  error: number;
  /** The workload may have changed since, in a way that the present count does not show. */
  isOld?: boolean;
}

export interface Knowledge extends Prior {
  workers: number;
  most: number;
  /** One at least, and one for each count at most. */
  measured: Measurement[];
}

interface Node extends Measurement {
  logCount: number;
  /** Its index among the counts. */
  at: number;
}

interface Grid {
  logCounts: number[];
  /** Of each among the nodes. */
  places: number[];
}

function countsOf({ workers, most, measured }: Knowledge): number[] {
  const counts = new Set([workers, most, ...measured.map((one) => one.workers)]);
  const ratio = Math.max(GRID.ratio, most ** (1 / GRID.mostCounts));
  for (let count = 1; count < most; count *= ratio) counts.add(Math.round(count));
  return [...counts].sort((a, b) => a - b);
}

interface Step {
  mean: number;
  variance: number;
  walk: number;
}

/** A Kalman filter along the counts, of how far each measurement lies from the shape. Answers with the log likelihood. */
function filter(shape: Shape, nodes: readonly Node[], steps?: Step[]): number {
  let mean = 0;
  let variance = 0;
  let logLikelihood = 0;
  let before: Node | undefined;
  for (const node of nodes) {
    const walk = before ? shape.stray ** 2 * (node.logCount - before.logCount) : 0;
    const surprise = node.logRate - logRateOf(shape, node.logCount) - mean;
    const spread = variance + walk + node.error ** 2;
    // The first only sets the scale.
    const weight = before ? (variance + walk) / spread : 1;
    if (before) logLikelihood -= (surprise ** 2 / spread + Math.log(spread)) / 2;
    mean += weight * surprise;
    variance = weight * node.error ** 2;
    steps?.push({ mean, variance, walk });
    before = node;
  }
  return logLikelihood;
}

/** One curve of this shape that agrees with the measurements. */
function drawCurve(shape: Shape, nodes: readonly Node[], { logCounts, places }: Grid, normal: () => number) {
  const steps: Step[] = [];
  filter(shape, nodes, steps);
  const strays = new Float64Array(nodes.length + 1);
  for (let index = steps.length - 1; index >= 0; index--) {
    const { mean, variance } = steps[index] as Step;
    const pull = variance / (variance + (steps[index + 1]?.walk ?? Infinity));
    strays[index] = mean + pull * ((strays[index + 1] ?? 0) - mean) + Math.sqrt(variance * (1 - pull)) * normal();
  }
  const curve = new Float64Array(logCounts.length);
  for (let at = 1; at < curve.length; at++) {
    curve[at] =
      (curve[at - 1] as number) +
      shape.stray * Math.sqrt((logCounts[at] as number) - (logCounts[at - 1] as number)) * normal();
  }
  // The walk is bent to pass through what was drawn at the measured counts.
  const offsets = nodes.map(({ at }, index) => (strays[index] ?? 0) - (curve[at] ?? 0));
  logCounts.forEach((logCount, at) => {
    curve[at] = (curve[at] as number) + logRateOf(shape, logCount) + onLine(offsets, places[at] as number);
  });
  return curve;
}

/** Where a number lies among these, as a fractional index. Beyond their ends it is at them. */
function placeAmong(sorted: readonly number[], value: number): number {
  const above = sorted.findIndex((each) => each >= value);
  const [low = 0, high = 0] = [sorted[above - 1], sorted[above]];
  return above < 0 ? sorted.length - 1 : above && above - (high - value) / (high - low);
}

function onLine(values: ArrayLike<number>, place: number): number {
  const low = values[Math.floor(place)] as number;
  return low + (place % 1) * ((values[Math.ceil(place)] as number) - low);
}

/** Numbers between 0 and 1 that cover it evenly, in any combination. */
const FIRST_DRAWS = once(() =>
  Array.from({ length: SHAPES }, (_, index) =>
    [2, 3, 5, 7, 11, 13].slice(0, DRAWS).map((prime) => ((index + 0.5) * Math.sqrt(prime)) % 1),
  ),
);

/**
 * Shapes, each as often as its likelihood asks. Few of the first may fit, so each is then moved by some steps of Metropolis's
 * walk, which finds the others that fit as well.
 */
function likelyShapes(prior: Prior, nodes: readonly Node[], count: number): Shape[] {
  const [shapeOf, random] = [shapeFrom(prior), seeded(977)];
  const fit = (draws: number[]) => {
    const shape = shapeOf(draws);
    return { draws, shape, logLikelihood: filter(shape, nodes) };
  };
  const first = FIRST_DRAWS()
    .slice(0, nodes.length > 1 ? undefined : count)
    .map(fit);
  const top = Math.max(...first.map(({ logLikelihood }) => logLikelihood));
  const weights = first.map(({ logLikelihood }) => Math.exp(logLikelihood - top));
  const total = weights.reduce((sum, weight) => sum + weight);
  // The more of them fit, the less there is to find.
  const moves = total > count ? 0 : MOVES;
  let [index, passed] = [0, weights[0] ?? 0];
  return Array.from({ length: count }, (_, at) => {
    for (const due = (total * (at + random())) / count; passed < due && index < first.length - 1; )
      passed += weights[++index] ?? 0;
    let now = first[index] as (typeof first)[number];
    for (let move = nodes.length > 1 ? moves : 0; move > 0; move--) {
      const reach = random() ** 2 / 2;
      const next = fit(now.draws.map((draw) => (random() < 0.5 ? (draw + 1 + reach * (random() - 0.5)) % 1 : draw)));
      if (Math.log(random()) < next.logLikelihood - now.logLikelihood) now = next;
    }
    return now.shape;
  });
}

/** The true value lies between its ends 19 times in 20. */
export type Band = [low: number, median: number, high: number];

export class Belief {
  readonly counts: readonly number[];
  /** The logarithm of throughput at each of the counts. */
  readonly curves: readonly Float64Array[];
  readonly #logCounts: number[];
  readonly #present: number;
  readonly #bands = new Map<number, Band>();

  constructor(knowledge: Knowledge) {
    this.counts = countsOf(knowledge);
    this.#logCounts = this.counts.map(Math.log);
    this.#present = this.counts.indexOf(knowledge.workers);
    const nodes = knowledge.measured
      .map((one) => ({ ...one, logCount: Math.log(one.workers), at: this.counts.indexOf(one.workers) }))
      .sort((a, b) => a.workers - b.workers);
    const normals = NORMALS();
    let drawn = 0;
    const draw = (some: Node[], count: number) => {
      const measured = some.map(({ logCount }) => logCount);
      const grid = { logCounts: this.#logCounts, places: this.#logCounts.map((each) => placeAmong(measured, each)) };
      return likelyShapes(knowledge, some, count).map((shape) =>
        drawCurve(shape, some, grid, () => normals[drawn++ % normals.length] as number),
      );
    };
    const recent = nodes.filter(({ isOld }) => !isOld);
    const changed = recent.length < nodes.length ? Math.round(CHANGED_SHARE * CURVES) : 0;
    this.curves = [...draw(nodes, CURVES - changed), ...(changed > 0 ? draw(recent, changed) : [])];
  }

  /** The gain over the present count that this share of the curves lie under. */
  gainAt(workers: number, share: number): number {
    return Math.exp(quantile(this.#logsAt(workers, this.#present), share));
  }

  gain(workers: number): number {
    return this.gainBand(workers)[1];
  }

  gainBand(workers: number): Band {
    return this.#bandOf(workers, this.#present);
  }

  rateBand(workers: number): Band {
    return this.#bandOf(workers, -1);
  }

  /** Over the count with this index, if there is one. */
  #logsAt(workers: number, over: number): Float64Array {
    const place = placeAmong(this.#logCounts, Math.log(workers));
    return new Float64Array(
      this.curves.map((curve) => onLine(curve, place) - (over < 0 ? 0 : (curve[over] as number))),
    );
  }

  #bandOf(workers: number, over: number): Band {
    const key = over < 0 ? -workers : workers;
    if (!this.#bands.has(key)) {
      const logs = this.#logsAt(workers, over);
      this.#bands.set(key, [0.025, 0.5, 0.975].map((share) => Math.exp(quantile(logs, share))) as Band);
    }
    return this.#bands.get(key) as Band;
  }
}
