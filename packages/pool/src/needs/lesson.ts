// What an ended job teaches.
import type { Action, Job, JobNeeds, Needs, PastRun } from '@scansion/protocol';

/** A job that stops this soon and this small met a typing error or a missing file, and never began its work. */
const FALSE_START = { seconds: 1, bytes: 32 * 2 ** 20 };
/** A starved job's waiting threads count for at most this many times the cores that it had. */
const MOST_STARVED = 4;

type Setting = Omit<Needs['settings'][number], 'job'>;

export interface Lesson extends PastRun {
  diedOfMemory: boolean;
  /** The cores that it used, and those that it waited for. Null if it was not seen from its start. */
  wantedCores: number | null;
  settings: Setting[];
}

/** Null before the job starts. */
export function usageOf({ state, submission, totals, gpu }: Job): JobNeeds['used'] {
  const { wallSeconds, cpuSeconds, peakMemoryBytes } = totals;
  // A job's time axis holds all its attempts.
  const attempt = submission?.attempts.at(-1);
  const seconds = attempt?.fromSeconds === null ? 0 : wallSeconds - (attempt?.fromSeconds ?? 0);
  if (state === 'queued' || (submission && state !== 'running' && seconds === 0)) return null;
  return {
    cores: seconds > 0 ? cpuSeconds / seconds : 0,
    peakMemoryBytes,
    seconds,
    ...(gpu?.peakMemoryBytes && { gpuMemoryBytes: gpu.peakMemoryBytes }),
  };
}

/** Undefined for a job that shows nothing of its needs. */
export function lessonOf(job: Job, inputBytes: number | null): Lesson | undefined {
  const used = usageOf(job);
  if (!used) return undefined;
  // The kernel may kill one child of a job that then ends well, with its work undone.
  const { id, host, startedAt, attached, outOfMemory, extraWorkersBytes = 0 } = job;
  const isLowerBound = job.state !== 'succeeded' || attached || outOfMemory;
  // The next run starts without the workers that were added to this one, and so without their memory.
  const diedOfMemory = outOfMemory && extraWorkersBytes === 0;
  // A job can reach its limit between two samples.
  const attempt = job.submission?.attempts.at(-1);
  const limitBytes = diedOfMemory && attempt?.enforced.memory ? attempt.allocation.memoryBytes : 0;
  const peakBytes = Math.max((used.peakMemoryBytes ?? 0) - extraWorkersBytes, limitBytes);
  const isFalseStart = used.seconds < FALSE_START.seconds && peakBytes < FALSE_START.bytes;
  if (isLowerBound && !diedOfMemory && isFalseStart) return undefined;
  // The time spent is of all attempts, and the totals are of the last.
  const { running, waiting } = job.timeSpent;
  // Pools of threads inside a pool of workers grow with the cores, so more would not end their queue.
  const isNested = job.findings?.some(({ evidence }) =>
    evidence.some(({ name, value }) => name === 'team.processes' && value > 1),
  );
  const waitingCores = isNested ? 0 : (used.cores * waiting) / (Math.max(running, job.totals.cpuSeconds) || 1);
  return {
    id,
    host,
    startedAt,
    ...used,
    peakMemoryBytes: peakBytes || null,
    inputBytes,
    isLowerBound,
    diedOfMemory,
    wantedCores: attached ? null : Math.min(used.cores + waitingCores, MOST_STARVED * Math.max(1, used.cores)),
    settings: [...new Set(job.actions.map(({ knob }) => knob))].flatMap(
      (knob) => keptSetting(job.actions.filter((action) => action.knob === knob)) ?? [],
    ),
  };
}

/** The best value of one knob that helped and was not taken back, with its gain over the value at the start. */
function keptSetting(actions: Action[]): Setting | undefined {
  let steps: (Setting & { helped: boolean })[] = [];
  for (const { knob, from, to, verdict, measuredGain } of actions) {
    if (steps.length === 0) steps = [{ knob, value: from, gain: 1, helped: false }];
    const earlier = steps.findIndex(({ value }) => value === to);
    const stepGain = verdict === 'helped' || verdict === 'hurt' ? (measuredGain ?? 1) : 1;
    if (earlier >= 0) steps.length = earlier + 1;
    else steps.push({ knob, value: to, gain: (steps.at(-1)?.gain ?? 1) * stepGain, helped: verdict === 'helped' });
  }
  const [best] = steps.filter(({ helped, gain }) => helped && gain > 1).sort((a, b) => b.gain - a.gain);
  return best && { knob: best.knob, value: best.value, gain: best.gain };
}
