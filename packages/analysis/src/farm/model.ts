// Throughput grows in proportion to the workers until they fill the free cores. Measured counts correct that curve.

const MAX_STEP = 4;
const CLOSE_TO_BEST = 0.95;
/** A worker that adds less than this share of an average worker's throughput is within the noise of idle readings. */
const WORTH_A_WORKER = 0.25;
/** Keeps the curve from being zero for tasks that only sleep. */
const LEAST_CORES = 1e-6;
/** Bounds the search for a farm that claims a vast number of workers. */
const MAX_CANDIDATES = 256;

export interface FarmLoad {
  workers: number;
  coresPerWorker: number;
  /** The cores that the farm uses, and the idle ones that it could. */
  freeCores: number;
  workersInMemory: number;
}

export interface MeasuredPoint {
  workers: number;
  rate: number;
}

/** Throughput by worker count, on an arbitrary scale. */
function curveOf(load: FarmLoad, measured: readonly MeasuredPoint[]): (workers: number) => number {
  const ideal = (workers: number) =>
    Math.min(workers * Math.max(LEAST_CORES, load.coresPerWorker), Math.max(LEAST_CORES, load.freeCores));
  const misses = measured
    .map(({ workers, rate }) => ({ workers, factor: rate / ideal(workers) }))
    .sort((a, b) => a.workers - b.workers);
  return (workers) => {
    const above = misses.findIndex((miss) => miss.workers >= workers);
    if (above === 0) return ideal(workers) * (misses[0]?.factor ?? 1);
    const [low, high] = above < 0 ? misses.slice(-2) : misses.slice(above - 1);
    if (!low || !high) return ideal(workers) * (low?.factor ?? 1);
    const slope = Math.log(high.factor / low.factor) / Math.log(high.workers / low.workers);
    // Past the last measured count a shortfall is expected to go on, and a windfall is not.
    return ideal(workers) * high.factor * (workers / high.workers) ** (above < 0 ? Math.min(0, slope) : slope);
  };
}

export function predictGain(load: FarmLoad, measured: readonly MeasuredPoint[], workers: number): number {
  const curve = curveOf(load, measured);
  return curve(workers) / curve(load.workers);
}

/** The fewest workers that come close to the best throughput within one step, the knob's bound and free memory. */
export function bestWorkers(load: FarmLoad, measured: readonly MeasuredPoint[], maxWorkers: number): number {
  const curve = curveOf(load, measured);
  const most = Math.max(1, Math.min(load.workers * MAX_STEP, load.workersInMemory, maxWorkers));
  const length = Math.min(most, MAX_CANDIDATES);
  const counts = Array.from({ length }, (_, index) => Math.round(((index + 1) * most) / length));
  const enough = CLOSE_TO_BEST * Math.max(...counts.map(curve));
  const best = counts.find((workers) => curve(workers) >= enough) ?? load.workers;
  const fewer = best - 1;
  return fewer > 0 && curve(best) - curve(fewer) < (WORTH_A_WORKER * curve(fewer)) / fewer ? fewer : best;
}
