import { metricInfo } from '../../ui/metricInfo.ts';
import type { TraceSpec } from './spec.ts';

/** What each line of a chart shows. Where all show the same, as two runs do, it is said once. */
export function meaningsOf(traces: TraceSpec[]): (string | [string, string])[] {
  const lines = traces.map(({ label, metrics, meaning }): [string, string] => [
    label,
    meaning ?? metrics.map((metric) => metricInfo(metric).meaning).join(' '),
  ]);
  const distinct = [...new Set(lines.map(([, meaning]) => meaning))];
  return distinct.length === 1 ? distinct : lines;
}
