// Replays traces of finished runs through the job models and through simple policies, and scores the memory that each
// sets aside. docs/performance.md gives the rules.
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
  /** All of them, by rising peak. */
  sorted: TracedRun[];
}

/** The first allocation. Null if the policy has none for this run. */
type Policy = (next: Omit<TracedRun, 'peakBytes' | 'seconds'>, past: Past) => number | null;

function percentile(sorted: TracedRun[], share: number): number {
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))]?.peakBytes ?? 0;
}

const POLICIES = {
  scansion: ({ name, inputBytes }, { runs }) => predictNeeds({ name }, inputBytes, runs)?.memoryBytes?.reserve ?? 0,
  request: ({ requestedBytes }) => requestedBytes,
  largestPeak: (_, { sorted }) => percentile(sorted, 1),
  largestPeakPlus10: (_, { sorted }) => 1.1 * percentile(sorted, 1),
  percentile90Plus15: (_, { sorted }) => 1.15 * percentile(sorted, 0.9),
  leastWaste: (_, { sorted }) => plainLeastWaste(sorted),
} satisfies Record<string, Policy>;

/** Least expected waste alone: every run counts alike, and input size is ignored. A failure costs three mean runs. */
function plainLeastWaste(sorted: TracedRun[]): number {
  const penalty = 3 * mean(sorted.map((run) => run.seconds)) * mean(sorted.map((run) => run.peakBytes));
  const secondsBefore = [0];
  for (const { seconds } of sorted) secondsBefore.push((secondsBefore.at(-1) ?? 0) + seconds);
  const secondsFrom = (at: number) => (secondsBefore.at(-1) ?? 0) - (secondsBefore[at] ?? 0);
  let best = { bytes: 0, cost: Infinity };
  for (const { peakBytes } of sorted) {
    const bytes = Math.max(LEAST_BYTES, peakBytes * (1.03 + 0.3 / sorted.length));
    let cost = penalty * (sorted.length - countFitting(sorted, bytes));
    for (let [tried, done] = [bytes, 0]; done < sorted.length; tried *= 2) {
      cost += tried * secondsFrom(done);
      done = countFitting(sorted, tried);
    }
    if (cost < best.cost) best = { bytes, cost };
  }
  return best.bytes;
}

function countFitting(sorted: TracedRun[], bytes: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle]?.peakBytes ?? 0) <= bytes) low = middle + 1;
    else high = middle;
  }
  return low;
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
    const past = pasts.get(run.name) ?? { runs: [], sorted: [] };
    const bytes = past.runs.length > 0 ? policy(known, past) : null;
    if (bytes !== null) {
      used += peakBytes * seconds;
      held += heldBytes(bytes, peakBytes) * seconds;
      tries++;
      if (bytes < peakBytes) failures++;
    }
    past.runs = [asRun(run, row), ...past.runs.slice(0, MOST_RUNS - 1)];
    past.sorted.splice(countFitting(past.sorted, peakBytes), 0, run);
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
