import type { Hypothesis, Metric, SeriesList } from '@scansion/protocol';
import type { SeriesName } from '../../ui/seriesAddress.ts';
import type { Placed } from './layout.ts';

const HYPOTHESIS_METRICS: Record<string, Metric[] | undefined> = {
  'cpu-bound': ['cpu.cores', 'cpu.systemCores', 'mpi.usefulShare'],
  'cpu-starved': ['cpu.waitingThreads', 'cpu.cores', 'cpu.throttledShare'],
  'sync-waiting': ['wait.sync', 'cpu.cores', 'mpi.usefulShare'],
  'io-blocking': ['wait.io', 'io.readBytesPerSecond', 'io.writeBytesPerSecond'],
  'small-io': ['io.callsPerSecond', 'io.readBytesPerSecond', 'io.writeBytesPerSecond'],
  'memory-pressure': ['memory.bytes', 'memory.limitBytes', 'memory.majorFaultsPerSecond'],
} satisfies Record<Hypothesis, Metric[]>;

const RULE_METRICS: Metric[] = ['farm.busyWorkers', 'farm.blockedWorkers', 'mpi.usefulShare', 'cpu.cores'];

/** The series behind a node. A function has none, so its are those of the nearest focus above it, or of the host. */
export function seriesBehind({ node, ancestors }: Placed, { foci }: SeriesList): SeriesName[] {
  const wanted = HYPOTHESIS_METRICS[node.hypothesis] ?? RULE_METRICS;
  const nearest = [node, ...ancestors].flatMap((at) => foci.filter(({ focus }) => focus === at.focus));
  const hosts = foci.filter(({ focus }) => /^\/Machine\/[^/]+$/.test(focus));
  const candidates = [...nearest, ...hosts].map(({ focus, metrics }) =>
    wanted.filter((metric) => metrics.includes(metric)).map((metric) => ({ metric, focus })),
  );
  return candidates.find((series) => series.length > 0) ?? [];
}
