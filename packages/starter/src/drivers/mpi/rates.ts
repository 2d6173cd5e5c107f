// Turns the ranks' running totals into one sample's shares and rates.
import { type MetricValues, rankFocus, syncFocus } from '@scansion/protocol';
import { cpuValuesOf } from '../../monitor/tally.ts';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import type { Call, Counters } from './counters.ts';
import { ProbedRank } from './probed.ts';
import type { Rank } from './roster.ts';

/** A share of less time than this says little, so it is left for the next sample. */
const SHORTEST_SPAN_SECONDS = 0.05;
/** Later ranks get only their main series, so that all fit in a frame. */
const DETAILED_RANKS = 128;

interface RankSample {
  /** By focus: each rank, and each call. */
  values: [string, MetricValues][];
  /** For the job's own focus. */
  job: MetricValues;
  /** The share of the sample that each measured rank's process spent inside MPI. */
  inMpi: Map<WatchedProcess, number>;
}

const total = (calls: Call[], amount: 'seconds' | 'count' | 'bytes') =>
  calls.reduce((sum, call) => sum + call[amount], 0);

const ratesOf = (calls: Call[], seconds: number): MetricValues => ({
  'mpi.callsPerSecond': total(calls, 'count') / seconds,
  'mpi.bytesPerSecond': total(calls, 'bytes') / seconds,
});

function sharesOf(calls: Call[], spanSeconds: number): MetricValues {
  const share = (kind: Call['kind']) => {
    const ofKind = calls.filter((call) => call.kind === kind);
    return total(ofKind, 'seconds') / spanSeconds;
  };
  return {
    'mpi.pointToPointShare': share('pointToPoint'),
    'mpi.waitShare': share('wait'),
    'mpi.collectiveShare': share('collective'),
  };
}

export class RankRates {
  readonly #taken = new WeakMap<Rank, Counters>();

  take(ranks: Rank[], seconds: number): RankSample {
    const sample: RankSample = { values: [], job: {}, inMpi: new Map() };
    const byName = new Map<string, Call[]>();
    for (const [position, rank] of ranks.entries()) {
      const { watched } = rank;
      const values: MetricValues = watched ? cpuValuesOf(watched.shares) : {};
      const gain = rank instanceof ProbedRank ? this.#gainOf(rank) : undefined;
      if (gain) {
        const { calls, spanSeconds } = gain;
        values['mpi.usefulShare'] = Math.max(0, 1 - total(calls, 'seconds') / spanSeconds);
        if (position < DETAILED_RANKS) Object.assign(values, sharesOf(calls, spanSeconds), ratesOf(calls, seconds));
        if (watched) sample.inMpi.set(watched, Math.min(1, total(calls, 'seconds') / seconds));
        for (const call of calls) if (!byName.get(call.name)?.push(call)) byName.set(call.name, [call]);
        sample.job = ratesOf([], seconds);
      }
      if (watched || gain) sample.values.push([rankFocus(rank.rank), values]);
    }
    for (const [name, calls] of byName) {
      const values = { 'wait.sync': total(calls, 'seconds') / seconds, ...ratesOf(calls, seconds) };
      sample.values.push([syncFocus(name), values]);
    }
    if (byName.size > 0) sample.job = ratesOf([...byName.values()].flat(), seconds);
    return sample;
  }

  #gainOf(rank: ProbedRank): { calls: Call[]; spanSeconds: number } | undefined {
    const [now, before] = [rank.counters, this.#taken.get(rank)];
    const spanSeconds = now.elapsedSeconds - (before?.elapsedSeconds ?? 0);
    if (spanSeconds < SHORTEST_SPAN_SECONDS) return undefined;
    this.#taken.set(rank, now);
    const calls = now.calls.map((call) => {
      const earlier = before?.calls.find(({ name }) => name === call.name);
      const gain = (amount: 'seconds' | 'count' | 'bytes') => Math.max(0, call[amount] - (earlier?.[amount] ?? 0));
      return { ...call, seconds: gain('seconds'), count: gain('count'), bytes: gain('bytes') };
    });
    // Several threads may be inside MPI at once, but a rank has only the one span to spend.
    const scale = Math.min(1, spanSeconds / total(calls, 'seconds'));
    for (const call of calls) call.seconds *= scale;
    return { calls, spanSeconds };
  }
}
