// Whether two runs did the same work. Any sign that they did not is enough, since a false speed-up is the worse error.
import { formatBytes, formatTaskCount, RERUN_LABELS } from '@scansion/protocol';
import { type ComparedRun, secondsOf, taskCountOf } from './run.ts';

/** What says how many workers do the work, by the programs that mean that by it. */
const WIDTH_OPTIONS: [program: RegExp, option: RegExp][] = [
  [/^/, /\s--(jobs|workers|threads|(max-)?procs|processes|cores|cpus|parallel|concurrency)[= ]\d+(?=\s|$)/g],
  [/^/, /(^|\s)(\w+_NUM_THREADS|GOMAXPROCS|UV_THREADPOOL_SIZE)=\d+(?=\s|$)/g],
  [/\b(xargs|parallel)\b/, /\s-P ?\d+(?=\s|$)/g],
  [/\b(g?make|ninja|cmake|ctest|cargo|parallel)\b/, /\s-j ?\d*(?=\s|$)/g],
  [/\b(xz|zstd)\b/, /\s-T ?\d+(?=\s|$)/g],
  [/\b(pigz|pbzip2)\b/, /\s-p ?\d+(?=\s|$)/g],
  // A launcher's `-n` counts only before the program, whose own `-n` may be the size of its problem.
  [/^/, /(?<=\b(mpirun|mpiexec|srun)(\s--?[\w=-]+)*)\s(-np?|--ntasks)[= ]?\d+(?=\s|$)/g],
];
/** Longer commands are alike only word for word, which bounds the cost of the patterns. */
const MOST_COMMAND_CHARS = 4096;

/** Sampling misses a few tasks at each end, and programs read a little more or less as they start. */
const TOLERANCE = { tasks: { share: 0.1, least: 2 }, readBytes: { share: 0.2, least: 2 ** 20 } };

/** Up to a second at the end is in no sample. That excuses at most this share of the work. */
const MOST_UNSEEN_SHARE = 0.45;

function workOf(command: string[]): string {
  const line = command.join(' ');
  if (line.length > MOST_COMMAND_CHARS) return line;
  const options = WIDTH_OPTIONS.filter(([program]) => program.test(line));
  return options.reduce((rest, [, option]) => rest.replace(option, ''), line).replace(/^env /, '');
}

/** What a run may have done in its last second, which with more workers than it began with is over its mean. */
function lastSecondOf(run: ComparedRun, seen: number): number {
  const changes = run.job.actions.filter(({ knob }) => knob === 'workers');
  const growth = Number(changes.at(-1)?.to) / Number(changes[0]?.from) || 1;
  return (seen * Math.max(1, growth)) / Math.max(1, secondsOf(run));
}

function differs(a: ComparedRun, b: ComparedRun, measure: keyof typeof TOLERANCE): [number, number] | undefined {
  const [inA, inB] = [a.work[measure], b.work[measure]];
  if (inA === null || inB === null) return undefined;
  const { share, least } = TOLERANCE[measure];
  const most = Math.max(inA, inB);
  const unseen = Math.min(MOST_UNSEEN_SHARE * most, inA < inB ? lastSecondOf(a, inA) : lastSecondOf(b, inB));
  return Math.abs(inA - inB) > Math.max(least, share * most, unseen) ? [inA, inB] : undefined;
}

function countsDiffer(a: ComparedRun, b: ComparedRun): boolean {
  const [inA, inB] = [a.job.taskCount, b.job.taskCount];
  if (!inA || !inB || [inA, inB].some(({ precision }) => precision === 'at-least')) {
    return differs(a, b, 'tasks') !== undefined;
  }
  const { share, least } = TOLERANCE.tasks;
  const isExact = inA.precision === 'exact' && inB.precision === 'exact';
  return Math.abs(inA.tasks - inB.tasks) > (isExact ? 0 : Math.max(least, share * Math.max(inA.tasks, inB.tasks)));
}

/** The first sign of different work, as a clause that follows "but". */
export function signOfOtherWork(a: ComparedRun, b: ComparedRun): string | undefined {
  const [bytesA, bytesB] = [a.inputs?.bytes ?? 0, b.inputs?.bytes ?? 0];
  if (bytesA !== bytesB) return `its input files were ${bytesB > bytesA ? 'larger' : 'smaller'}`;
  // A fix changes the command on purpose.
  const isRerun = b.job.labels[RERUN_LABELS.of] === a.job.id;
  if (!isRerun && workOf(a.job.command) !== workOf(b.job.command))
    return 'their commands differ in more than a count of workers';
  if (a.inputs?.fingerprint !== b.inputs?.fingerprint) return 'a file that the command names changed in between';
  if (bytesA === 0 && a.job.directory !== b.job.directory) return 'they ran in different directories';
  const [tasksA, tasksB] = [taskCountOf(a), taskCountOf(b)];
  if (tasksA && tasksB && countsDiffer(a, b)) {
    return `it did ${formatTaskCount(tasksB)} tasks against ${formatTaskCount(tasksA)}`;
  }
  const read = differs(a, b, 'readBytes');
  return read && `it read ${formatBytes(read[1])} against ${formatBytes(read[0])}`;
}
