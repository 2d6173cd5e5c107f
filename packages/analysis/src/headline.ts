// The one sentence about a job. It claims only what was measured.
import {
  type Action,
  BLOCK_CAUSES,
  type BlockCause,
  type Finding,
  format,
  formatCount,
  formatNumber,
  formatSeconds,
  type JobSummary,
  type Metric,
  markCpuBound,
} from '@scansion/protocol';
import { USEFUL_WORK } from './hypotheses/index.ts';
import type { JobFacts } from './inputs.ts';
import { meanOf } from './reading.ts';
import type { Node } from './search/nodes.ts';
import type { StarterAnalysis } from './starter-analysis.ts';
import { sum } from './sum.ts';

type Headline = JobSummary['headline'];

const NEWS_SECONDS = 20;
const STARTING_SECONDS = 1.9;
const MATTERING_SHARE = 0.1;
const FULL_SHARE = 0.85;
const ASLEEP_CORES = 0.1;

// Idle helper threads sleep on locks and shells wait for children, so those causes say nothing about the job.
const WAITS: Partial<Record<BlockCause, string>> = {
  timer: 'sleeps',
  disk: 'waits for the disk',
  pipeRead: 'waits for input',
  pipeWrite: 'waits for its output to be read',
};

/** The deaths that shells and the starter report as 128 plus a signal's number. */
const SIGNALS: Record<number, string> = {
  1: 'SIGHUP',
  2: 'SIGINT',
  6: 'SIGABRT',
  9: 'SIGKILL',
  11: 'SIGSEGV',
  13: 'SIGPIPE',
  15: 'SIGTERM',
};

const info = (text: string): Headline => ({ text, tone: 'info' });
const oneDecimal = (value: number) => Number(value.toFixed(value < ASLEEP_CORES ? 2 : 1));
const changeOf = ({ knob, from, to }: Pick<Action, 'knob' | 'from' | 'to'>) => `${knob} from ${from} to ${to}`;

/** Says what the finding says of the last few seconds or, once it has ceased, of its longest span. */
function quoting(finding: Finding, tone: Headline['tone'], opening = ''): Headline {
  const { id, focus, summary, latestSummary } = finding;
  const headline = { text: opening + (latestSummary ?? summary), tone, finding: { id, focus } };
  const redacted = latestSummary === undefined ? finding.redactedSummary : finding.redactedLatestSummary;
  return redacted ? { ...headline, redactedText: opening + redacted } : headline;
}

/** The last unbroken run of measured changes that were not undone. */
function tuningOf(actions: readonly Action[]): string {
  const kept = actions.filter(({ id, undoes }) => undoes === null && !actions.some((other) => other.undoes === id));
  let run: (Pick<Action, 'knob' | 'from' | 'to'> & { gain: number }) | undefined;
  for (const { knob, from, to, verdict, measuredGain } of kept) {
    if (measuredGain === null) continue;
    const gain = verdict === 'no-change' ? 1 : measuredGain;
    run = run?.knob === knob && run.to === from ? { ...run, to, gain: run.gain * gain } : { knob, from, to, gain };
  }
  if (!run || run.from === run.to || run.gain === 1) return '';
  return `; changing ${changeOf(run)} made it ${format(run.gain, 'gain')} as fast`;
}

export function endedHeadline(
  { state, exitCode, totals, reason, outOfMemory }: JobFacts,
  actions: readonly Action[],
  top?: Finding,
): Headline {
  const [time, tuning] = [formatSeconds(totals.wallSeconds), tuningOf(actions)];
  if (reason === 'detached') return info(`Watched for ${time}, and left running${tuning}.`);
  if (reason === 'unseen') return info(`Ended after ${time} of watching; only its parent knows its status${tuning}.`);
  if (state === 'lost')
    return { text: `Contact was lost after ${time}, so its end is unknown: it may still be running.`, tone: 'warning' };
  if (state === 'cancelled') return info(`Cancelled after ${time}${tuning}.`);
  if (outOfMemory) return { text: `The kernel killed it for lack of memory after ${time}.`, tone: 'critical' };
  if (state === 'failed') {
    const signal = SIGNALS[(exitCode ?? 0) - 128];
    const code = exitCode === null ? '' : ` with exit code ${exitCode}${signal ? ` (${signal})` : ''}`;
    return { text: `Failed${code} after ${time}${tuning}.`, tone: 'critical' };
  }
  const mattered = top && top.severity !== 'info' && top.lostSeconds >= MATTERING_SHARE * totals.wallSeconds;
  if (mattered && !tuning) return quoting({ ...top, latestSummary: undefined }, 'info', `Succeeded in ${time}. `);
  const cores = totals.wallSeconds < STARTING_SECONDS ? 0 : totals.cpuSeconds / totals.wallSeconds;
  const use =
    cores < ASLEEP_CORES
      ? ''
      : `, keeping ${markCpuBound(totals, formatCount(oneDecimal(cores), 'core'))} busy on average`;
  return { text: `Succeeded in ${time}${tuning || use}.`, tone: 'good' };
}

function actionHeadline(action: Action): Headline {
  const change = changeOf(action);
  const speed = `it runs ${format(action.measuredGain, 'gain')} as fast`;
  if (action.verdict === 'pending') return info(`Measuring what changing ${change} does.`);
  if (action.verdict === 'inconclusive') return info(`The effect of changing ${change} could not be measured.`);
  if (action.verdict === 'no-change') return info(`Changing ${change} made no measurable difference.`);
  if (action.undoes !== null) return info(`With ${action.knob} back at ${action.to}, ${speed}.`);
  return {
    text: `Changing ${change} ${action.verdict}: ${speed}.`,
    tone: action.verdict === 'hurt' ? 'warning' : 'good',
  };
}

/** Whether the search has ruled every fault out, and no rule is about to fire. */
function isClear({ state, isUneasy }: StarterAnalysis): boolean {
  const faults = state.search.nodes.filter(({ parent, hypothesis }) => parent === null && hypothesis !== USEFUL_WORK);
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
  const windows = starters.map(({ history }) => (history.window.length > 0 ? history.window : history.recent));
  const total = (metric: Metric) => sum(windows, (window) => meanOf(window, metric) ?? 0);
  if (windows.every((window) => meanOf(window, 'cpu.cores') === undefined))
    return info('Running, with no CPU reading.');
  if (starters.every(({ draining }) => draining)) return info('Its farm has free workers, and no task to give them.');
  const isBlind = (node: Node) => node.parent === null && node.hypothesis === USEFUL_WORK && node.state === 'unknown';
  if (starters.some(({ state }) => state.search.nodes.some(isBlind))) {
    return info(
      'Whether its ranks compute or wait is unknown: they spin either way, and the MPI probe is not in them.',
    );
  }
  const isUnhindered = note?.id === USEFUL_WORK && starters.every(isClear) && total('cpu.cores') >= FULL_SHARE;
  // A finding's sentence is about one starter.
  const isOfWhole = starters.length === 1 || note?.id !== USEFUL_WORK;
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
  if (news && (isUrgent || !fault)) return actionHeadline(news);
  if (fault) return quoting(fault, fault.severity);
  return now.ageSeconds < STARTING_SECONDS
    ? info('Just started: taking the first readings.')
    : usageHeadline(starters, finding);
}
