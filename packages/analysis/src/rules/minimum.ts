// The least of a function over a range of whole numbers, in a bounded number of evaluations.

export const MOST_EVALUATIONS = 112;
/** A range of up to this many values is tried whole. */
const WHOLE_RANGE = 64;
const GRID_POINTS = 32;
const GOLDEN_SHARE = (3 - Math.sqrt(5)) / 2;

/** Up to `count` whole numbers from end to end, closer together at the low end, where a step matters most. */
export function spread(from: number, to: number, count: number): number[] {
  const size = to - from + 1;
  if (size <= count) return Array.from({ length: size }, (_, index) => from + index);
  const ratio = size ** (1 / (count - 1));
  const points = [];
  for (let index = 0, reach = 1; index < count - 1; index++, reach *= ratio) {
    points.push(from + Math.max(index, Math.round(reach) - 1));
  }
  return [...points, to];
}

/**
 * Exact for a small range, and for a function with one valley. Otherwise it is the floor of the best valley that a grid
 * finds. Of equal values it takes the lowest, and it passes over those where the function has none.
 */
export function minimumOf(costOf: (value: number) => number | undefined, from: number, to: number) {
  const grid = spread(from, to, to - from < WHOLE_RANGE ? WHOLE_RANGE : GRID_POINTS);
  let value = from;
  let cost = Number.POSITIVE_INFINITY;
  const improves = (candidate: number) => {
    const found = costOf(candidate);
    if (found === undefined || found > cost || (found === cost && candidate > value)) return false;
    value = candidate;
    cost = found;
    return true;
  };
  for (const point of grid) improves(point);
  if (cost === Number.POSITIVE_INFINITY) return undefined;

  // A golden-section search between the best point's neighbours, which are known to be no better.
  let low = grid[grid.indexOf(value) - 1] ?? value;
  let high = grid[grid.indexOf(value) + 1] ?? value;
  for (let left = MOST_EVALUATIONS - grid.length; left > 0 && Math.max(value - low, high - value) > 1; left--) {
    const before = value;
    const reach = high - value > value - low ? high - value : low - value;
    const probe = value + Math.sign(reach) * Math.max(1, Math.round(Math.abs(reach) * GOLDEN_SHARE));
    const beaten = improves(probe) ? before : probe;
    if (beaten < value) low = beaten;
    else high = beaten;
  }
  return { value, cost };
}
