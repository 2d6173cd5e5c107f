import { hypothesisOf } from '@scansion/analysis/hypotheses';
import type { Metric, SeriesList } from '@scansion/protocol';
import type { SeriesName } from '../../ui/seriesAddress.ts';
import type { Placed } from './layout.ts';

const RULE_METRICS: Metric[] = ['farm.busyWorkers', 'farm.blockedWorkers', 'mpi.usefulShare', 'cpu.cores'];

/** The series behind a node. A function has none, so its are those of the nearest focus above it, or of the host. */
export function seriesBehind({ node, ancestors }: Placed, { foci }: SeriesList): SeriesName[] {
  const wanted = hypothesisOf(node.hypothesis)?.plotted ?? RULE_METRICS;
  const nearest = [node, ...ancestors].flatMap((at) => foci.filter(({ focus }) => focus === at.focus));
  const hosts = foci.filter(({ focus }) => /^\/Machine\/[^/]+$/.test(focus));
  const candidates = [...nearest, ...hosts].map(({ focus, metrics }) =>
    wanted.filter((metric) => metrics.includes(metric)).map((metric) => ({ metric, focus })),
  );
  return candidates.find((series) => series.length > 0) ?? [];
}
