// The verdict on a whole run: how it ended, its largest loss, and how much sooner it could have ended.
import {
  type Account,
  type Action,
  type Finding,
  format,
  formatCount,
  formatNumber,
  formatSeconds,
  type GpuAccount,
  isWork,
  MATTERING_SHARE,
  markCpuBound,
  NOTABLY_UNKNOWN,
  type SamplingObstacle,
} from '@scansion/protocol';
import type { stepsOf } from '../account/account.ts';
import { lengthOf } from '../account/steps.ts';
import type { JobFacts } from '../inputs.ts';
import {
  ASLEEP_CORES,
  changeOf,
  explainUnknown,
  followedBy,
  type Headline,
  info,
  isWellUsed,
  oneDecimal,
  quoting,
  type Sentence,
  STARTING_SECONDS,
} from './words.ts';

const MOST_STEPS_NAMED = 3;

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

interface Run {
  actions: readonly Action[];
  top: Finding | undefined;
  account: Account;
  steps: ReturnType<typeof stepsOf>;
  obstacle: SamplingObstacle | null;
}

/** The last unbroken run of measured changes that were not undone. */
function tuningOf(actions: readonly Action[]): string {
  const kept = actions.filter(({ id, undoes }) => undoes === null && !actions.some((other) => other.undoes === id));
  let run: (Pick<Action, 'knob' | 'from' | 'to'> & { gain: number }) | undefined;
  for (const { knob, from, to, verdict, measuredGain, before, after } of kept) {
    const earlier = run?.knob === knob && run.to === from ? run : undefined;
    // A step that was too small to tell from noise still links those around it.
    const rough = earlier && before && after ? after.value / before.value : null;
    const gain = verdict === 'no-change' ? 1 : (measuredGain ?? rough);
    if (gain !== null) run = earlier ? { ...earlier, to, gain: earlier.gain * gain } : { knob, from, to, gain };
  }
  if (!run || run.from === run.to || run.gain === 1) return '';
  return `; changing ${changeOf(run)} made it ${format(run.gain, 'gain')} as fast`;
}

/** The longest first. Undefined for a run of one program. */
function describeSteps(steps: Run['steps'], wallSeconds: number): Sentence {
  const long = steps
    .filter((step) => lengthOf(step) >= MATTERING_SHARE * wallSeconds)
    .sort((a, b) => lengthOf(b) - lengthOf(a));
  if (new Set(long.map(({ name }) => name)).size < 2) return undefined;
  const describe = (step: Run['steps'][number], name: string) => {
    const { coreSeconds, shares } = step.account;
    const cores = coreSeconds / lengthOf(step);
    const busy = cores * (1 - shares.idle - shares.blocked - shares.starved);
    const use =
      step.use === 'waiting'
        ? 'waiting'
        : `on ${formatNumber(oneDecimal(busy))} of ${formatCount(Math.round(cores), 'core')}`;
    return `${format(lengthOf(step) / wallSeconds, 'share')} was ${name}, ${use}`;
  };
  const by = (field: 'name' | 'program') =>
    `Of its time, ${long
      .slice(0, MOST_STEPS_NAMED)
      .map((step) => describe(step, step[field]))
      .join('; ')}.`;
  // A step's name may be its script's.
  return { text: by('name'), redactedText: by('program') };
}

function describeEnd({ state, exitCode, totals, reason, outOfMemory }: JobFacts, tuning: string): Headline {
  const time = formatSeconds(totals.wallSeconds);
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
  return info(`Succeeded in ${time}${tuning}.`);
}

/** A busy card may still be ill used, so this is never praise. */
function describeGpus({ cards, shares }: GpuAccount): string {
  const [its, was] = cards.length === 1 ? ['its GPU', 'was'] : [`its ${cards.length} GPUs`, 'were'];
  if (shares.unknown >= NOTABLY_UNKNOWN)
    return `How busy ${its} ${was} is unknown for ${format(shares.unknown, 'share')} of the time.`;
  return `It kept ${its} busy ${format(shares.busy, 'share')} of the time.`;
}

export function endedHeadline(job: JobFacts, { actions, top, account, steps, obstacle }: Run): Headline {
  const { state, totals, reason, outOfMemory } = job;
  const tuning = tuningOf(actions);
  const end = describeEnd(job, tuning);
  const hasSucceeded = state === 'succeeded' && !reason && !outOfMemory;
  const isCostly = top !== undefined && !isWork(top.id) && top.lostSeconds >= MATTERING_SHARE * totals.wallSeconds;
  const isFault = top !== undefined && top.severity !== 'info';
  // What was mended while it ran is told as that.
  const isMended = tuning !== '' && (!isFault || top.proposal !== null);
  const asides = [describeSteps(steps, totals.wallSeconds), explainUnknown(account, obstacle)];
  if (top && state !== 'lost' && !isMended && (isFault || (isCostly && hasSucceeded))) {
    const tone = hasSucceeded && isFault ? 'warning' : end.tone;
    const sooner = hasSucceeded && isCostly && `It could have ended up to ${formatSeconds(top.lostSeconds)} sooner.`;
    return followedBy(quoting({ ...top, latestSummary: undefined }, tone, `${end.text} `), sooner, ...asides);
  }
  if (!hasSucceeded) return end;
  const cores = totals.wallSeconds < STARTING_SECONDS ? 0 : totals.cpuSeconds / totals.wallSeconds;
  if (job.gpu) return followedBy(end, describeGpus(job.gpu), ...asides);
  const use =
    cores < ASLEEP_CORES
      ? ''
      : `, keeping ${markCpuBound(totals, formatCount(oneDecimal(cores), 'core'))} busy on average`;
  const text = `Succeeded in ${formatSeconds(totals.wallSeconds)}${tuning || use}.`;
  return followedBy({ text, tone: isWellUsed(account) && !isFault ? 'good' : 'info' }, ...asides);
}
