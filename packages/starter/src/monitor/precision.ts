// Digits that a measurement does not have would only cost room in every frame, and on the server's disk.
import { METRICS, type Metric } from '@scansion/protocol';

const DIGITS = 4;
/** Worked out from the kernel's ticks of 1 to 10 ms. */
const FROM_TICKS =
  /^(cpu|wait|blocked|host|account|code|runtime|team|pool|gpu)\.|^(farm\.cpuCores|memory\.stallShare)$/;
/** Rates of things that come whole. */
const WHOLE_RATE = /^(io|disk|memory)\..*PerSecond$|(switches|starts)PerSecond$|ytesPerSecond$/;

export const toDecimals = (value: number, decimals: number) => Math.round(value * 10 ** decimals) / 10 ** decimals;

function toDigits(value: number, mostDecimals = 12): number {
  const decimals = Math.min(mostDecimals, DIGITS - 1 - Math.floor(Math.log10(Math.abs(value))));
  return decimals >= 0 ? toDecimals(value, decimals) : Math.round(value / 10 ** -decimals) * 10 ** -decimals;
}

function rounderOf(metric: Metric): (value: number) => number {
  // The host's memory is the kernel's estimate, and never stands still.
  if (METRICS[metric].unit === 'bytes') return metric.startsWith('host.') ? (value) => toDigits(value, 0) : Math.round;
  // Over a long interval a rate may be under one, and must not become none.
  if (WHOLE_RATE.test(metric)) return (value) => toDigits(value, value < 0.5 ? 3 : 0);
  if (FROM_TICKS.test(metric)) return (value) => toDigits(value, 3);
  if (metric.endsWith('PerSecond')) return (value) => toDigits(value);
  // A count stays exact, however large.
  return (value) => (Number.isInteger(value) ? value : toDigits(value));
}

const ROUNDERS = new Map((Object.keys(METRICS) as Metric[]).map((metric) => [metric as string, rounderOf(metric)]));

export function roundSample(metric: string, value: number): number {
  return ROUNDERS.get(metric)?.(value) ?? value;
}
