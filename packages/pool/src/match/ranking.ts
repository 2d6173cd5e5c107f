// Scores the hosts that passed the filters, and puts them in order.
import type { Evidence, MatchedHost } from '@scansion/protocol';
import { compileRank, type HostExpression } from './expressions.ts';
import type { Offer } from './offer.ts';
import { fitOf } from './room.ts';
import { speedsOf } from './speed.ts';
import type { Waiting } from './waiting.ts';

export interface Ranked {
  offer: Offer;
  row: MatchedHost;
  fit: number;
  speed: number;
  idleness: number;
  /** Speed times idleness. The higher it is, the earlier the job should finish. */
  pace: number;
}

/** The first of these on which two hosts differ decides between them, the higher first. After them comes the name. */
const CRITERIA = {
  fit: ({ fit }: Ranked) => fit,
  score: ({ row }: Ranked) => row.score ?? Number.NEGATIVE_INFINITY,
  pace: ({ pace }: Ranked) => pace,
  freeCores: ({ offer }: Ranked) => offer.now.cores,
};
const ORDER = Object.entries(CRITERIA) as [keyof typeof CRITERIA, (ranked: Ranked) => number][];

export function decidingCriterion(a: Ranked, b: Ranked): keyof typeof CRITERIA | undefined {
  return ORDER.find(([, measure]) => measure(a) !== measure(b))?.[0];
}

function compare(a: Ranked, b: Ranked): number {
  for (const [, measure] of ORDER) {
    const difference = measure(b) - measure(a);
    if (difference) return difference;
  }
  return 0;
}

export interface Ranking {
  /** The best first. */
  ranked: Ranked[];
  rank: HostExpression | null;
  /** By basis, what a speed rests on. */
  sources: Record<MatchedHost['basis'], string>;
}

function partsRead({ variables }: HostExpression, { values }: Offer): Evidence[] {
  const parts: Evidence[] = [];
  for (const { name, meaning, unit } of variables) {
    const value = values.now[name];
    if (unit && typeof value === 'number') parts.push({ name, meaning, value, unit });
  }
  return parts;
}

/** `eligible` and `pool` are in the order of their names. */
export function rankHosts(job: Waiting, eligible: Offer[], pool: Offer[]): Ranking {
  const rank = job.spec.rank === null ? null : compileRank(job.spec.rank);
  const speeds = speedsOf(job, eligible.length > 0 ? pool : []);
  const sources = {
    'past-runs': "by the job's past runs",
    application: `by the benchmark ${speeds.application}`,
    micro: 'by micro benchmarks',
    none: 'assumed, for want of a benchmark',
  };
  const ranked = eligible.map((offer): Ranked => {
    const { ratio: speed, basis } = speeds.of(offer);
    const idleness = 1 - offer.host.load.cpu;
    // Rounded, so that the last bits of a logarithm do not decide between equal hosts.
    const pace = Math.round(speed * idleness * 1e9) / 1e9;
    const fit = fitOf(job.allocation, offer.now);
    const score = rank ? rank.evaluate(offer.values.now) : pace;
    const parts: Evidence[] = rank
      ? partsRead(rank, offer)
      : [
          { name: 'speed', meaning: `Speed over the pool's average, ${sources[basis]}.`, value: speed, unit: 'gain' },
          { name: 'idleness', meaning: "1 minus the owner's load.", value: idleness, unit: 'share' },
        ];
    if (fit < 1) {
      const meaning = 'Share of its estimated needs that the job would get. A host that gives more comes first.';
      parts.push({ name: 'fit', meaning, value: fit, unit: 'share' });
    }
    const row: MatchedHost = {
      name: offer.host.name,
      eligible: true,
      reasons: [],
      failures: [],
      score: typeof score === 'number' ? score : null,
      parts,
      basis,
      expectedSeconds: speeds.averageSeconds !== null && pace > 0 ? speeds.averageSeconds / pace : null,
    };
    return { offer, row, fit, speed, idleness, pace };
  });
  return { ranked: ranked.sort(compare), rank, sources };
}
