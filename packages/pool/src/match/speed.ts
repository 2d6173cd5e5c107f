// How fast each host would run a job, where 1 is the pool's average. Each level of evidence says only how the hosts that
// have it compare with each other. So it is scaled until their mean agrees with what the levels below say of the same
// hosts: two fast hosts that alone have run the job stay fast beside the rest.
import type { MatchedHost } from '@scansion/protocol';
import type { Waiting } from './decide.ts';
import { programOf } from './job-spec.ts';
import type { Offer } from './offer.ts';

export interface Speed {
  ratio: number;
  basis: MatchedHost['basis'];
}

export interface Speeds {
  of(offer: Offer): Speed;
  /** The application benchmark that stands for the job. */
  application: string | undefined;
  /** What the job would take on an idle host of average speed. */
  averageSeconds: number | null;
}

/** The disk and the link differ a hundredfold between hosts, and bound few jobs. */
const MICRO = ['bench.float', 'bench.integer', 'bench.memory'];

/** Speeds are kept as logarithms, so that means are geometric. NaN is unknown. */
const logOf = (value: unknown) => (typeof value === 'number' && value > 0 ? Math.log(value) : Number.NaN);

function meanOfKnown(values: number[]): number {
  let sum = 0;
  let count = 0;
  for (const value of values) {
    if (Number.isNaN(value)) continue;
    sum += value;
    count++;
  }
  return sum / count;
}

export function speedsOf({ spec, predicted }: Waiting, offers: Offer[]): Speeds {
  const scores = (variable: string) => offers.map(({ values }) => logOf(values.now[variable]));
  const logs = offers.map(() => 0);
  const bases = offers.map((): Speed['basis'] => 'none');
  /** Returns what it took from each of the level's figures to put it on the common scale. */
  const refine = (basis: Speed['basis'], level: number[]) => {
    const offset = meanOfKnown(level.map((value, index) => value - (logs[index] ?? 0)));
    level.forEach((value, index) => {
      if (Number.isNaN(value)) return;
      logs[index] = value - offset;
      bases[index] = basis;
    });
    return offset;
  };

  const micro = MICRO.map(scores).map((level) => ({ level, mean: meanOfKnown(level) }));
  refine(
    'micro',
    offers.map((_, index) => meanOfKnown(micro.map(({ level, mean }) => (level[index] ?? Number.NaN) - mean))),
  );

  const names = spec.benchmark === null ? [spec.name, programOf(spec.command)] : [spec.benchmark];
  const application = names.find((name) => {
    const variable = `app.${name}`;
    return offers.some(({ values }) => values.now[variable] !== undefined);
  });
  if (application !== undefined) refine('application', scores(`app.${application}`));

  const past = new Map(predicted?.secondsByHost.map(({ host, seconds }) => [host, seconds]));
  const rates = past.size > 0 ? offers.map(({ host }) => -logOf(past.get(host.name))) : [];
  const offset = refine('past-runs', rates);

  const indexOfSlot: number[] = [];
  offers.forEach(({ slot }, index) => {
    indexOfSlot[slot] = index;
  });
  return {
    of: ({ slot }) => {
      const index = indexOfSlot[slot] ?? 0;
      return { ratio: Math.exp(logs[index] ?? 0), basis: bases[index] ?? 'none' };
    },
    application,
    averageSeconds: Number.isNaN(offset) ? (predicted?.seconds?.expected ?? null) : Math.exp(-offset),
  };
}
