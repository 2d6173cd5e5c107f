// Replays traces of finished runs through the job models and through simple policies, and scores the memory that each
// sets aside. docs/needs.md gives the rules.
import { MOST_RUNS, predictNeeds, type Run } from '@scansion/pool/needs';
import { Refusal } from '@scansion/protocol';
import { readTrace, type TracedRun } from './needs-traces.ts';
import { mean } from './statistics.ts';

/** Where doubling starts, for a policy that has seen only peaks of zero. */
const LEAST_BYTES = 4096;

interface Score {
  quality: number;
  firstTryFailures: number;
}

/** The earlier runs of one name. */
interface Past {
  /** The latest, newest first, as the server would read them. */
  runs: Run[];
  /** Of all of them, in rising order. */
  peaks: number[];
}

/** The first allocation. Null if the policy has none for this run. */
type Policy = (next: Omit<TracedRun, 'peakBytes' | 'seconds'>, past: Past) => number | null;

function percentile(sorted: number[], share: number): number {
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? 0;
}

const POLICIES = {
  scansion: ({ name, inputBytes }, { runs }) => predictNeeds({ name }, inputBytes, runs)?.memoryBytes?.reserve ?? 0,
  request: ({ requestedBytes }) => requestedBytes,
  largestPeak: (_, { peaks }) => percentile(peaks, 1),
  largestPeakPlus10: (_, { peaks }) => 1.1 * percentile(peaks, 1),
  percentile90Plus15: (_, { peaks }) => 1.15 * percentile(peaks, 0.9),
  leastWaste: (_, { runs }) => plainLeastWaste(runs),
} satisfies Record<string, Policy>;

/** Least expected waste alone: every run counts alike, and input size is ignored. */
function plainLeastWaste(runs: Run[]): number {
  const penaltySeconds = 3 * mean(runs.map((run) => run.seconds));
  let best = { bytes: 0, cost: Infinity };
  for (const candidate of runs) {
    const bytes = (candidate.peakMemoryBytes ?? 0) * (1.03 + 0.3 / runs.length);
    let cost = 0;
    for (const { peakMemoryBytes, seconds } of runs) {
      const peakBytes = peakMemoryBytes ?? 0;
      cost += heldBytes(bytes, peakBytes) * seconds + (bytes < peakBytes ? bytes * penaltySeconds : 0);
    }
    if (cost < best.cost) best = { bytes, cost };
  }
  return best.bytes;
}

/** Summed over the tries, each with twice the last, until one fits. */
function heldBytes(firstBytes: number, peakBytes: number): number {
  let bytes = Math.max(LEAST_BYTES, firstBytes);
  let total = bytes;
  while (bytes < peakBytes) {
    bytes *= 2;
    total += bytes;
  }
  return total;
}

function asRun({ name, inputBytes, peakBytes, seconds }: TracedRun, row: number): Run {
  const unknown = { host: '', cores: 1, wantedCores: null, settings: [], isLowerBound: false, diedOfMemory: false };
  return {
    ...unknown,
    id: String(row),
    startedAt: row,
    keys: { name },
    inputBytes,
    peakMemoryBytes: peakBytes,
    seconds,
  };
}

/** Null if the policy could allocate for none of the runs. */
function score(trace: TracedRun[], policy: Policy): Score | null {
  const pasts = new Map<string, Past>();
  let [used, held, tries, failures] = [0, 0, 0, 0];
  for (const [row, run] of trace.entries()) {
    const { peakBytes, seconds, ...known } = run;
    const past = pasts.get(run.name) ?? { runs: [], peaks: [] };
    const bytes = past.runs.length > 0 ? policy(known, past) : null;
    if (bytes !== null) {
      used += peakBytes * seconds;
      held += heldBytes(bytes, peakBytes) * seconds;
      tries++;
      if (bytes < peakBytes) failures++;
    }
    past.runs = [asRun(run, row), ...past.runs.slice(0, MOST_RUNS - 1)];
    past.peaks.splice(past.peaks.findLastIndex((peak) => peak <= peakBytes) + 1, 0, peakBytes);
    pasts.set(run.name, past);
  }
  return held > 0 ? { quality: used / held, firstTryFailures: failures / tries } : null;
}

function meanOf(scores: (Score | null)[]): Score | null {
  const known = scores.filter((each) => each !== null);
  if (known.length === 0) return null;
  return {
    quality: mean(known.map((each) => each.quality)),
    firstTryFailures: mean(known.map((each) => each.firstTryFailures)),
  };
}

const lineOf = (title: string, result: Score | null) =>
  result
    ? `quality ${result.quality.toFixed(3)}, ${(100 * result.firstTryFailures).toFixed(1).padStart(4)}% of first tries fail: ${title}`
    : `no figures: ${title}`;

export async function needs(paths: string[]) {
  if (paths.length === 0) throw new Refusal('bad-input', 'Name the traces to score: npm run bench -- needs FILE.csv…');
  const { scansion, ...others } = POLICIES;
  const traces = paths.map((path) => ({ path, runs: readTrace(path) }));
  const files = traces.map(({ path, runs }) => {
    const result = score(runs, scansion);
    if (result) return { file: path, ...result };
    throw new Refusal('bad-input', `${path} has nothing to score. A name must come again, in a run that takes time.`);
  });
  const baselines = Object.entries(others).map(
    ([name, policy]) => [name, meanOf(traces.map(({ runs }) => score(runs, policy)))] as const,
  );
  const overall = meanOf(files);
  return {
    figures: { ...overall, baselines: Object.fromEntries(baselines), files },
    lines: [
      lineOf('the job models', overall),
      ...files.map((each) => lineOf(`  on ${each.file}`, each)),
      ...baselines.map(([name, result]) => lineOf(`baseline ${name}`, result)),
    ],
  };
}
