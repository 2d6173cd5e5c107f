import { METRICS, type Metric, type Unit } from '@scansion/protocol';

export function isBuiltIn(metric: string): metric is Metric {
  return Object.hasOwn(METRICS, metric);
}

/** Only the tool or program that sends a metric of its own knows its unit. */
export function metricInfo(metric: string): { label: string; unit: Unit; meaning: string } {
  return isBuiltIn(metric)
    ? METRICS[metric]
    : { label: metric, unit: 'count', meaning: 'Sent by the job or by a tool.' };
}
