import { tQuantile } from '@scansion/analysis';

export { median, seeded } from '@scansion/analysis';

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The geometric mean of paired ratios, with its 95% confidence interval. */
export function summariseRatios(ratios: number[]): { ratio: number; interval: [number, number] } {
  const logs = ratios.map(Math.log);
  const centre = mean(logs);
  const variance = mean(logs.map((value) => (value - centre) ** 2)) / (logs.length - 1);
  const reach = tQuantile(logs.length - 1) * Math.sqrt(variance);
  return { ratio: Math.exp(centre), interval: [Math.exp(centre - reach), Math.exp(centre + reach)] };
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}
