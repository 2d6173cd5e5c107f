// The one sentence about a job that runs.

import {
  type Account,
  type Action,
  BLOCK_CAUSES,
  type BlockCause,
  type Finding,
  format,
  formatCount,
  formatNumber,
  type Metric,
  NOTABLY_UNKNOWN,
  USEFUL_FINDING,
} from '@scansion/protocol';
import { accountOver } from '../account/account.ts';
import { hypothesisOf } from '../hypotheses/index.ts';
import { meanOf } from '../reading.ts';
import type { Node } from '../search/nodes.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { sum } from '../sum.ts';
import {
  ASLEEP_CORES,
  changeOf,
  explainUnknown,
  followedBy,
  type Headline,
  info,
  isWellUsed,
  obstacleOf,
  oneDecimal,
  quoting,
  STARTING_SECONDS,
} from './words.ts';

const NEWS_SECONDS = 20;
const PASSIVE = 'So would a run with OMP_WAIT_POLICY=passive, in which waiting threads sleep.';

// Idle helper threads sleep on locks and shells wait for children, so those causes say nothing about the job.
const WAITS: Partial<Record<BlockCause, string>> = {
  timer: 'sleeps',
  disk: 'waits for the disk',
  pipeRead: 'waits for input',
  pipeWrite: 'waits for its output to be read',
};

const windowOf = ({ history }: StarterAnalysis) => (history.window.length > 0 ? history.window : history.recent);

/** Of the last few seconds. */
const latestAccountOf = (starters: readonly StarterAnalysis[]): Account => accountOver(starters.flatMap(windowOf));

function actionHeadline(action: Action, account: Account): Headline {
  const change = changeOf(action);
  const speed = `it runs ${format(action.measuredGain, 'gain')} as fast`;
  if (action.verdict === 'pending') return info(`Measuring what changing ${change} does.`);
  if (action.verdict === 'inconclusive') return info(`The effect of changing ${change} could not be measured.`);
  if (action.verdict === 'no-change') return info(`Changing ${change} made no measurable difference.`);
  if (action.undoes !== null) return info(`With ${action.knob} back at ${action.to}, ${speed}.`);
  return {
    text: `Changing ${change} ${action.verdict}: ${speed}.`,
    tone: action.verdict === 'hurt' ? 'warning' : isWellUsed(account) ? 'good' : 'info',
  };
}

/** Whether the search has ruled every fault out, and no rule is about to fire. */
function isClear({ state, isUneasy }: StarterAnalysis): boolean {
  const faults = state.search.nodes.filter(
    ({ parent, hypothesis }) => parent === null && hypothesis !== USEFUL_FINDING,
  );
  return !isUneasy && faults.length > 0 && faults.every((node) => node.state === 'false');
}

/** Starters on one host may each have cores of their own, or all have the same ones. */
function usableCoresByHost(starters: readonly StarterAnalysis[]): Map<string, number> {
  const byHost = new Map<string, number>();
  for (const { state, history } of starters) {
    const { 'cpu.usableCores': own = 0, 'host.cores': all = own } = history.latest?.values ?? {};
    byHost.set(state.host, Math.min(all, (byHost.get(state.host) ?? 0) + own));
  }
  return byHost;
}

/** `note` is the top finding, which is information. */
function usageHeadline(starters: readonly StarterAnalysis[], note: Finding | undefined): Headline {
  const windows = starters.map(windowOf);
  const total = (metric: Metric) => sum(windows, (window) => meanOf(window, metric) ?? 0);
  if (windows.every((window) => meanOf(window, 'cpu.cores') === undefined))
    return info('Running, with no CPU reading.');
  if (starters.every(({ draining }) => draining)) return info('Its farm has free workers, and no task to give them.');
  const isBlind = (node: Node) =>
    node.parent === null && node.hypothesis === USEFUL_FINDING && node.state === 'unknown';
  if (starters.some(({ state }) => state.search.nodes.some(isBlind))) {
    return info(
      'Whether its ranks compute or wait is unknown: they spin either way, and the MPI probe is not in them.',
    );
  }
  // Its cores say little of such a job, and a busy card may still be ill used.
  if (total('gpu.cards') > 0) {
    if (note && (hypothesisOf(note.id)?.isOfGpu || total('gpu.unusedCards') >= total('gpu.cards')))
      return quoting(note, 'info');
    const [busy, unknown] = [
      total('gpu.busyCards') / total('gpu.cards'),
      total('gpu.unknownCards') / total('gpu.cards'),
    ];
    const gpus = Math.round(total('gpu.cards')) > 1 ? 'GPUs' : 'GPU';
    return info(
      unknown >= NOTABLY_UNKNOWN
        ? `How busy it keeps its ${gpus} is unknown.`
        : `It keeps its ${gpus} busy ${format(busy, 'share')} of the time.`,
    );
  }
  const isUnhindered = note?.id === USEFUL_FINDING && starters.every(isClear) && isWellUsed(latestAccountOf(starters));
  // A finding's sentence is about one starter.
  const isOfWhole = starters.length === 1 || note?.id !== USEFUL_FINDING;
  if (isUnhindered && isOfWhole) return quoting(note, 'good', 'Nothing holds this job back. ');
  if (note && isOfWhole) return quoting(note, 'info');

  const byHost = usableCoresByHost(starters);
  const usable = sum([...byHost.values()], (cores) => cores);
  const [cores, waiting] = [Math.min(total('cpu.cores'), usable || Infinity), total('cpu.waitingThreads')];
  const shown = oneDecimal(cores);
  const use = usable ? `${formatNumber(shown)} of ${formatCount(usable, 'core')}` : formatCount(shown, 'core');
  const where = byHost.size > 1 ? ` on ${byHost.size} hosts` : '';
  if (isUnhindered) return { text: `Nothing holds this job back. It keeps ${use} busy${where}.`, tone: 'good' };
  if (waiting >= Math.max(0.5, cores / 2)) {
    return info(`It keeps ${use} busy, with ${formatCount(oneDecimal(waiting), 'thread')} waiting for a core.`);
  }
  if (cores >= ASLEEP_CORES) return info(`It keeps ${use} busy${where}.`);
  const threadsIn = (cause: BlockCause) => total(`blocked.${cause}`);
  const causes = BLOCK_CAUSES.filter((cause) => cause !== 'lock' && cause !== 'child' && threadsIn(cause) >= 0.5);
  const [cause] = causes.sort((a, b) => threadsIn(b) - threadsIn(a));
  return info(`It mostly ${(cause && WAITS[cause]) ?? 'waits'}, using ${use}.`);
}

export function runningHeadline(now: {
  starters: readonly StarterAnalysis[];
  finding: Finding | undefined;
  action: Action | undefined;
  secondsSinceVerdict: number;
  ageSeconds: number;
}): Headline {
  const { starters, finding, action } = now;
  if (starters.some(({ state }) => state.paused)) return info('Paused: it does no work until it is continued.');
  const news = action && (action.verdict === 'pending' || now.secondsSinceVerdict < NEWS_SECONDS) ? action : undefined;
  const isUrgent = news?.verdict === 'pending' || (news?.verdict === 'hurt' && news.undoes === null);
  const fault = finding?.severity === 'info' ? undefined : finding;
  if (news && (isUrgent || !fault)) return actionHeadline(news, latestAccountOf(starters));
  if (fault) return quoting(fault, fault.severity);
  if (now.ageSeconds < STARTING_SECONDS) return info('Just started: taking the first readings.');
  const obstacle = obstacleOf(starters);
  const unknown = obstacle ? explainUnknown(latestAccountOf(starters), obstacle) : undefined;
  const hasOpenmp = starters.some(({ history }) => history.latest?.values['team.openmpThreads']);
  return followedBy(usageHeadline(starters, finding), unknown, unknown && hasOpenmp && PASSIVE);
}
