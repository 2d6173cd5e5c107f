// The families of curves that a tuner is judged on, each with drawn parameters.
export const MOST_WORKERS = 64;
/** A peak that moves does so at this time. */
export const MOVE_SECONDS = 40;

/** How many times as long a task takes when this many run at once. */
export type Slowdown = (busy: number) => number;
type Draw = (least: number, most: number) => number;

const gentle =
  (knee: number): Slowdown =>
  (busy) =>
    1 + (busy / knee) ** 2;
const past =
  (knee: number, power: number): Slowdown =>
  (busy) =>
    Math.max(1, busy / knee) ** power;

const FAMILIES: Record<string, (knee: number, draw: Draw) => Pick<Case, 'slowdown'> & Partial<Case>> = {
  plateau: (knee, draw) => {
    const sharpness = draw(2, 20);
    return { slowdown: (busy) => (1 + (busy / knee) ** sharpness) ** (1 / sharpness) };
  },
  'gentle-fall': (knee, draw) => ({ slowdown: draw(1, 4) < 2 ? gentle(knee) : past(knee, draw(1.15, 1.5)) }),
  cliff: (knee, draw) => {
    const [factor, width] = [draw(1.8, 4), draw(0.1, 0.4)];
    return { slowdown: (busy) => past(knee, 1)(busy) * factor ** Math.min(1, Math.max(0, busy / knee - 1) / width) };
  },
  'one-over-n': (knee) => ({ slowdown: past(knee, 2) }),
  // Throughput is level until there are enough workers to fill a second batch, and then jumps.
  step: (knee, draw) => {
    const level = knee / draw(1.4, 2.2);
    return { slowdown: (busy) => (busy >= knee ? busy / knee : Math.max(1, busy / level)) };
  },
  'moving-peak': (knee, draw) => {
    const [factor, isGentle] = [draw(2, 4), draw(1, 4) < 2];
    const curve = (at: number) => (isGentle ? gentle(at) : past(at, 1.6));
    return { slowdown: curve(knee), later: curve(Math.round(knee > 11 ? knee / factor : knee * factor)) };
  },
  'heavy-tails': (knee, draw) => ({ slowdown: gentle(knee), taskSpread: draw(0.8, 1.3) }),
  'full-cores': (knee, draw) => {
    const [cpuShare, power] = [draw(0.3, 1), draw(1, 1.3) - 1];
    const cores = Math.max(1, Math.round(knee * cpuShare));
    return { slowdown: past(cores / cpuShare, power), cpuShare, cores };
  },
  'long-tasks': (knee, draw) => ({ slowdown: gentle(knee), taskSeconds: draw(1, 3), taskSpread: draw(0.2, 0.8) }),
};

const STARTS = ['below', 'best', 'above'] as const;

export interface Case {
  family: string;
  start: (typeof STARTS)[number];
  workers: number;
  slowdown: Slowdown;
  /** From MOVE_SECONDS on. */
  later?: Slowdown;
  taskSeconds: number;
  taskSpread: number;
  noise: number;
  wander: number;
  cpuShare: number;
  cores: number;
}

type Curve = Pick<Case, 'cores' | 'cpuShare'>;

/** In tasks for each task time. */
export const rateOf = ({ cores, cpuShare }: Curve, slowdown: Slowdown, workers: number) =>
  Math.min(workers, cores / cpuShare) / slowdown(workers);

/** The fewest workers within 1% of the best. */
export function bestOf(curve: Curve, slowdown: Slowdown): { workers: number; rate: number } {
  const rates = Array.from({ length: MOST_WORKERS }, (_, at) => rateOf(curve, slowdown, at + 1));
  const rate = Math.max(...rates);
  return { workers: rates.findIndex((each) => each >= 0.99 * rate) + 1, rate };
}

/** The families and the starts take turns. Parameters are drawn evenly in their logarithms. */
export function drawCase(index: number, random: () => number): Case {
  const draw: Draw = (least, most) => least * (most / least) ** random();
  const names = Object.keys(FAMILIES);
  const [family = '', start = 'best'] = [
    names[index % names.length],
    STARTS[Math.floor(index / names.length) % STARTS.length],
  ];
  const own = (FAMILIES[family] as (typeof FAMILIES)[string])(Math.round(draw(3, 32)), draw);
  const curve = { cores: 8, cpuShare: 0.005, ...own };
  const best = bestOf(curve, own.slowdown).workers;
  const workers = Math.round(
    { below: Math.max(1, best / draw(2, 16)), best, above: Math.min(MOST_WORKERS, best * draw(2, 8)) }[start],
  );
  // Tasks are under a second at the start and at the best.
  const slowest = Math.max(...[workers, best].map((count) => count / rateOf(curve, own.slowdown, count)));
  const taskSeconds = Math.min(draw(0.03, 0.4), 0.9 / slowest);
  return {
    family,
    start,
    workers,
    taskSeconds,
    taskSpread: draw(0.03, 0.4),
    noise: draw(0.01, 0.05),
    wander: draw(0.005, 0.03),
    ...curve,
  };
}

/** Plain hill climbing: on in the same direction while throughput rises, and back when it falls. */
export function hillClimber(workers: number): (rate: number) => number {
  let [direction, last] = [1, 0];
  return (rate) => {
    if (rate < last) direction = -direction;
    last = rate;
    workers = Math.min(MOST_WORKERS, Math.max(1, workers + direction * Math.max(1, Math.round(workers / 8))));
    return workers;
  };
}

/** It takes a step this often. */
export const CLIMB_SECONDS = 2;
