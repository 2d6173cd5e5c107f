// The search for one starter's bottleneck, after Paradyn's Performance Consultant.
import { type Command, type Probe, type Profile, TIME_USES, type TimeSpent } from '@scansion/protocol';
import type { Claim } from '../findings.ts';
import type { History } from '../history.ts';
import type { Observation } from '../inputs.ts';
import type { Policy } from '../policy.ts';
import { secondsOf } from '../reading.ts';
import { timeSpentOf, unmeasuredOf } from '../time-spent.ts';
import { Budget } from './budget.ts';
import { concludeFrom } from './conclusions.ts';
import { mergeNodes, type Node } from './nodes.ts';
import { Round } from './round.ts';
import type { Span } from './span.ts';
import { SampleWindow } from './window.ts';

const PROFILE_SECONDS = 2;
const WHO = 'search';

export interface SearchState {
  nodes: Node[];
  claims: Claim[];
  /** Of the claims, and of those that have only just ceased. */
  spans?: Record<string, Span>;
  /** The probes that the true nodes need, and those that the starter has on. */
  wanted: Probe[];
  probes: Probe[];
  /** The process to profile, and the number of that profile. */
  profilePid: number | null;
  profileNumber: number;
  isProfiling: boolean;
  cost: number;
  timeSpent: TimeSpent;
}

export function blankSearch(): SearchState {
  const timeSpent = { running: 0, waiting: 0, io: 0, sync: 0, idle: 0 };
  const profiling = { profilePid: null, profileNumber: 1, isProfiling: false };
  return { nodes: [], claims: [], wanted: [], probes: [], ...profiling, cost: 0, timeSpent };
}

const profileIdOf = (starter: string, { profileNumber }: SearchState) =>
  `${WHO}-${starter.replace(/\W/g, '').slice(0, 40)}-${profileNumber}`;

/** Takes note of what the starter has switched on. */
export function noteMeasuring(state: SearchState, { starter, probes = [], profiles = [] }: Observation): SearchState {
  const isProfiling = profiles.some((profile: Profile) => profile.state === 'running');
  const noted = { ...state, probes: [...probes], isProfiling };
  const isTaken = profiles.some(({ id }) => id === profileIdOf(starter, state));
  return isTaken ? { ...noted, profilePid: null, profileNumber: state.profileNumber + 1 } : noted;
}

/** Call it once for each new reading. */
export function advanceSearch(
  state: SearchState,
  history: History,
  frame: Observation,
  thresholds: Policy['thresholds'] = {},
): SearchState {
  const { latest } = history;
  if (!latest) return state;
  const timeSpent = { ...state.timeSpent };
  const account = timeSpentOf(latest.values);
  for (const use of TIME_USES) timeSpent[use] += account[use] * secondsOf(latest);
  const unmeasured = unmeasuredOf(latest.values);
  if (unmeasured.length > 0) timeSpent.unmeasured = [...new Set([...(timeSpent.unmeasured ?? []), ...unmeasured])];
  const window = new SampleWindow(frame.host, history.lastSamples);
  const budget = new Budget(history);
  const hasRanks = window.under('/Pattern/rank-').length > 0;
  const round = new Round({
    scope: frame.starter,
    atSeconds: latest.toSeconds,
    window,
    before: state.nodes,
    budget,
    thresholds,
    profiles: frame.profiles ?? [],
    hasBlindRanks: hasRanks && window.meanOf(window.root, 'mpi.callsPerSecond') === undefined,
    isUnsampled: Boolean(frame.samplingObstacle),
  });
  const { claims, spans } = concludeFrom(
    round.nodes,
    window,
    latest.toSeconds,
    state.spans ?? {},
    frame.stalledWaits ?? [],
  );
  return {
    ...state,
    nodes: mergeNodes(round.nodes, state.nodes),
    claims,
    // A job that has ended keeps its state for good.
    spans: frame.isLast ? {} : spans,
    wanted: round.probes,
    profilePid: round.profilePid ?? null,
    cost: budget.observed,
    timeSpent,
  };
}

/** What the starter must be told, for its measurements to be those that the search needs. */
export function ordersOf(state: SearchState, starter: string): Command[] {
  const { wanted, probes, profilePid: pid } = state;
  const orders: Command[] =
    JSON.stringify(wanted) === JSON.stringify(probes) ? [] : [{ kind: 'probe', probes: wanted }];
  if (pid === null) return orders;
  const request = { id: profileIdOf(starter, state), pid, seconds: PROFILE_SECONDS, who: WHO };
  return [...orders, { kind: 'profile', request }];
}

export function describeMeasuring({ probes, isProfiling }: SearchState): string[] {
  const words = { threads: 'each thread of process', waits: 'the locks and files that hold up process' };
  return [...probes.map(({ kind, pid }) => `${words[kind]} ${pid}`), ...(isProfiling ? ['a profile'] : [])];
}
