// The one sentence about two runs. It calls one faster only if both are whole runs of the same work.
import { type Comparison, format, formatSeconds, isActive } from '@scansion/protocol';
import { type ComparedRun, secondsOf } from './run.ts';
import { signOfOtherWork } from './same-work.ts';

/** One run of each cannot show a smaller difference than this. */
export const NOISE = { share: 0.05, seconds: 0.25 };

export const isWithinNoise = (secondsA: number, secondsB: number) =>
  Math.abs(secondsA - secondsB) <= Math.max(NOISE.seconds, NOISE.share * secondsA);
/** CPU times this far apart are worth a word. */
const CPU_GAP = { ratio: 1.5, seconds: 1 };

type Verdict = Pick<Comparison, 'outcome' | 'speedUp' | 'headline' | 'notes'>;

/** Why a run's time is not that of its whole work, as words that follow its letter. */
function flawOf(run: ComparedRun): string | undefined {
  const { state, exitCode, attached, outOfMemory } = run.job;
  const time = formatSeconds(secondsOf(run));
  if (isActive(run.job)) return state === 'queued' ? 'is still queued' : `is still running after ${time}`;
  if (attached) return 'was watched for only a part of its run';
  if (outOfMemory) return `ran out of memory, and ended after ${time}`;
  if (state === 'failed') return `failed after ${time} with exit code ${exitCode}`;
  if (state !== 'succeeded') return `was ${state} after ${time}`;
  return run.work.pausedSeconds > 0 ? `was paused for about ${formatSeconds(run.work.pausedSeconds)}` : undefined;
}

function notComparable(text: string, tone: Verdict['headline']['tone'] = 'info'): Verdict {
  return { outcome: 'not-comparable', speedUp: null, headline: { text, tone }, notes: [] };
}

function notesOn(a: ComparedRun, b: ComparedRun): string[] {
  const notes = ['This is one run of each, and times vary from run to run.'];
  if (a.job.totals.isCpuLowerBound || b.job.totals.isCpuLowerBound) return notes;
  const [cpuA, cpuB] = [a.job.totals.cpuSeconds, b.job.totals.cpuSeconds];
  if (Math.max(cpuA, cpuB) > Math.max(CPU_GAP.ratio * Math.min(cpuA, cpuB), Math.min(cpuA, cpuB) + CPU_GAP.seconds)) {
    const used = `B used ${formatSeconds(cpuB)} of CPU time against ${formatSeconds(cpuA)}`;
    notes.push(`${used}, so check that it did the same work: a cache or an earlier build can leave less to do.`);
  }
  return notes;
}

export function verdictOf(a: ComparedRun, b: ComparedRun): Verdict {
  if (a.job.id === b.job.id) return notComparable('A and B are the same run.');
  const flaws = Object.entries({ A: flawOf(a), B: flawOf(b) }).flatMap(([run, flaw]) => (flaw ? `${run} ${flaw}` : []));
  if (flaws.length > 0) {
    const text = `${flaws.join(' and ')}, so their times cannot be compared.`;
    return notComparable(text, b.job.state === 'failed' ? 'critical' : 'info');
  }
  const [secondsA, secondsB] = [secondsOf(a), secondsOf(b)];
  const times = `${formatSeconds(secondsB)} against ${formatSeconds(secondsA)}`;
  const sign = signOfOtherWork(a, b);
  const speedUp = secondsA > 0 && secondsB > 0 ? secondsA / secondsB : 1;
  if (sign) {
    return {
      ...notComparable(
        `B took ${times} (${format(1 / speedUp, 'gain')} as long), but ${sign}, so they may not have done the same work.`,
      ),
      speedUp,
    };
  }
  const where = a.job.host === b.job.host ? '' : ', on another host';
  // Standard input and the files that a program opens by itself leave no fingerprint.
  const proviso = a.inputs?.bytes ? '' : ', if its input was the same';
  const say = (outcome: Verdict['outcome'], claim: string, tone: Verdict['headline']['tone']): Verdict => ({
    outcome,
    speedUp,
    headline: { text: `B ${claim}${where}${outcome === 'same' ? '' : proviso}: ${times}.`, tone },
    notes: notesOn(a, b),
  });
  if (isWithinNoise(secondsA, secondsB) || speedUp === 1) {
    return say('same', 'took about as long as A', 'info');
  }
  return speedUp > 1
    ? say('faster', `was ${format(speedUp, 'gain')} as fast as A`, 'good')
    : say('slower', `took ${format(1 / speedUp, 'gain')} as long as A`, 'warning');
}
