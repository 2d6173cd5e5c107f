// Scales earlier runs to the size of a new input, where the runs themselves show that this predicts better.

export interface Point {
  inputBytes: number;
  value: number;
}

/** The value for an input of this size, judging by the points. All sizes and values are above zero. */
type Curve = (points: readonly Point[], inputBytes: number) => number;

/** Size must cut the error to this share, since one of several curves is often a little better by chance. */
const WORTHWHILE = 0.8;
/** A relative error of this size is not worth explaining. */
const NOISE = 0.01;
/** A steep curve runs wild beyond the sizes seen, so one past proportion must explain this share of the variance. */
const STEEP = { power: 3, explained: 0.98 };

function fit(points: readonly Point[], map: (point: Point) => [x: number, y: number, weight: number]) {
  let [total, sumX, sumY, sumXX, sumXY, sumYY] = [0, 0, 0, 0, 0, 0];
  for (const point of points) {
    const [x, y, weight] = map(point);
    total += weight;
    sumX += weight * x;
    sumY += weight * y;
    sumXX += weight * x * x;
    sumXY += weight * x * y;
    sumYY += weight * y * y;
  }
  const [x, y] = [sumX / total, sumY / total];
  const variance = sumXX / total - x * x;
  const slope = variance > 1e-9 * x * x ? Math.max(0, (sumXY / total - x * y) / variance) : undefined;
  return { x, y, slope, explained: ((slope ?? 0) ** 2 * variance) / (sumYY / total - y * y) };
}

const fitLogs = (points: readonly Point[]) => fit(points, (p) => [Math.log(p.inputBytes), Math.log(p.value), 1]);

const flat: Curve = (points) => Math.exp(fitLogs(points).y);

/** A fixed part, and a part that grows with the input. It makes the relative errors least. */
const line: Curve = (points, inputBytes) => {
  const { x, y, slope = Infinity } = fit(points, (p) => [p.inputBytes, p.value, p.value ** -2]);
  return y + Math.min(slope, y / x) * (inputBytes - x);
};

const power: Curve = (points, inputBytes) => {
  const { x, y, slope = 0, explained } = fitLogs(points);
  const steepest = points.length > 2 && explained > STEEP.explained ? STEEP.power : 1;
  return Math.exp(y + Math.min(slope, steepest) * (Math.log(inputBytes) - x));
};

/** Between the nearest sizes on each side, for needs that level off or jump. */
const neighbours: Curve = (points, inputBytes) => {
  let below: Point | undefined;
  let above: Point | undefined;
  for (const point of points) {
    if (point.inputBytes <= inputBytes && point.inputBytes > (below?.inputBytes ?? 0)) below = point;
    if (point.inputBytes > inputBytes && point.inputBytes < (above?.inputBytes ?? Infinity)) above = point;
  }
  if (below && above) {
    const share = Math.log(inputBytes / below.inputBytes) / Math.log(above.inputBytes / below.inputBytes);
    return below.value * (above.value / below.value) ** share;
  }
  const nearest = below ?? above;
  return nearest ? (nearest.value * power(points, inputBytes)) / power(points, nearest.inputBytes) : Number.NaN;
};

export interface Scaling {
  /** For each point, what it suggests for the new input: the curve, times the curve's miss when it was left out. */
  values: number[];
  /** How much more the new input needs than one of this size. */
  factorFrom(inputBytes: number): number;
}

/** Undefined unless a curve predicts each point from the others better than their mean does. */
export function scaleTo(inputBytes: number, points: readonly Point[]): Scaling | undefined {
  if (new Set(points.map((point) => point.inputBytes)).size < 2) return undefined;
  const others = points.map((_, at) => points.toSpliced(at, 1));
  const judge = (curve: Curve) => {
    const misses = points.map((point, at) => point.value / curve(others[at] ?? [], point.inputBytes));
    return { curve, misses, error: misses.reduce((sum, miss) => sum + Math.abs(Math.log(miss)), 0) };
  };
  const best = [line, power, neighbours].map(judge).reduce((a, b) => (b.error < a.error ? b : a));
  if (!(best.error + NOISE * points.length < WORTHWHILE * judge(flat).error)) return undefined;
  const value = best.curve(points, inputBytes);
  return {
    values: best.misses.map((miss) => value * miss),
    factorFrom: (otherBytes) => value / best.curve(points, otherBytes),
  };
}
