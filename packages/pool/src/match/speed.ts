// How fast each host would run a job, where 1 is the pool's average. Each level of evidence says only how the hosts
// that have it compare with each other. So it is scaled until their mean agrees with what the levels below say of the
// same hosts: two fast hosts that alone have run the job stay fast beside the rest.
import { defaultName, type MatchedHost } from '@scansion/protocol';
import { logOf, MICRO_VARIABLES, type Offer } from './offer.ts';
import type { Waiting } from './waiting.ts';

interface Speed {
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

  const means = MICRO_VARIABLES.map((_, kind) => meanOfKnown(offers.map(({ microLogs }) => microLogs[kind] ?? 0)));
  const overMean = (value: number, kind: number) => value - (means[kind] ?? 0);
  refine(
    'micro',
    offers.map(({ microLogs }) => meanOfKnown(microLogs.map(overMean))),
  );

  const firstWord = spec.command[0]?.split('/').at(-1) ?? '';
  const names = spec.benchmark === null ? [spec.name, defaultName(spec.command), firstWord] : [spec.benchmark];
  const application = names.find((name) => offers.some(({ applicationLogs }) => applicationLogs.has(name)));
  if (application !== undefined) {
    refine(
      'application',
      offers.map(({ applicationLogs }) => applicationLogs.get(application) ?? Number.NaN),
    );
  }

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
