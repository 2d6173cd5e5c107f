/** The 97.5th percentile of Student's t, by the Cornish-Fisher expansion. It is within 1% from 4 degrees up. */
function studentT(degrees: number): number {
  const z = 1.959964;
  return z + (z ** 3 + z) / (4 * degrees) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * degrees ** 2);
}

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return mean(sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1));
}

/** The geometric mean of paired ratios, with its 95% confidence interval. */
export function summariseRatios(ratios: number[]): { ratio: number; interval: [number, number] } {
  const logs = ratios.map(Math.log);
  const centre = mean(logs);
  const variance = mean(logs.map((value) => (value - centre) ** 2)) / (logs.length - 1);
  const reach = studentT(logs.length - 1) * Math.sqrt(variance);
  return { ratio: Math.exp(centre), interval: [Math.exp(centre - reach), Math.exp(centre + reach)] };
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

/** Numbers from 0 up to 1, by the Lehmer generator. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 0x7fff_ffff;
    return state / 0x7fff_ffff;
  };
}
