// From a request and a model to what a job is matched with.
import { type Allocation, formatBytes, formatCount, type JobSpec, type Needs, withGpus } from '@scansion/protocol';
import { wholeCores } from './predict.ts';

const MiB = 2 ** 20;
const DEFAULT_BYTES = 256 * MiB;
/** A limit counts the pages of the program's code too, which a peak leaves out. */
const LEAST_BYTES = 64 * MiB;
/** A request is far off at this many times the need, or this share of it. */
const FAR = 2;

type Request = Pick<JobSpec, 'cores' | 'memoryBytes' | 'gpus'>;

/** A size as `--memory` takes it, rounded up. */
export function asSizeFlag(bytes: number): string {
  const mebibytes = Math.ceil(bytes / MiB);
  return mebibytes < 1024 ? `${mebibytes}M` : `${Math.ceil(mebibytes / 102.4) / 10}G`;
}

/** Runs that were all cut short say only that the job needs more than they had. */
const hasWholeRun = (needs: Needs) => needs.seconds !== null;

function learnedBytes(needs: Needs | null): number | undefined {
  if (!needs?.memoryBytes) return undefined;
  const bytes = Math.max(LEAST_BYTES, Math.ceil(needs.memoryBytes.reserve / MiB) * MiB);
  return hasWholeRun(needs) || bytes > DEFAULT_BYTES ? bytes : undefined;
}

/** Fills in what the user left out, and flags a request that is far from the model. */
export function allocate(request: Request, needs: Needs | null): { allocation: Allocation; warnings: string[] } {
  const [cores, memoryBytes] = [needs?.cores?.reserve, learnedBytes(needs)];
  const sourceOf = (asked: number | null, learned?: number) =>
    asked !== null ? 'request' : learned ? 'model' : 'default';
  const allocation: Allocation = {
    cores: request.cores ?? cores ?? 1,
    memoryBytes: request.memoryBytes ?? memoryBytes ?? DEFAULT_BYTES,
    ...withGpus(request.gpus),
    coresFrom: sourceOf(request.cores, cores),
    memoryFrom: sourceOf(request.memoryBytes, memoryBytes),
  };
  const warnings = needs ? [judgeMemory(request, needs), judgeCores(request, needs)] : [];
  return { allocation, warnings: warnings.filter((warning) => warning !== undefined) };
}

function judgeMemory({ memoryBytes: asked }: Request, needs: Needs): string | undefined {
  if (asked === null || !needs.memoryBytes) return undefined;
  const { expected, high, reserve } = needs.memoryBytes;
  const enough = Math.max(high, reserve, LEAST_BYTES);
  const isLow = asked <= expected;
  const isHigh = hasWholeRun(needs) && asked > FAR * enough && asked > enough + DEFAULT_BYTES;
  if (!isLow && !isHigh) return undefined;
  const need = `${hasWholeRun(needs) ? 'about' : 'more than'} ${formatBytes(expected)}`;
  const harm = isLow ? 'It may run out of memory' : 'It may wait for room that it will not use';
  return `${contrast(`${formatBytes(asked)} of memory`, need, needs)} ${harm}: use --memory ${asSizeFlag(enough)}, or leave it out.`;
}

function judgeCores({ cores: asked }: Request, needs: Needs): string | undefined {
  if (asked === null || !needs.cores || !hasWholeRun(needs)) return undefined;
  const { expected, high, reserve } = needs.cores;
  const isLow = reserve >= FAR * asked;
  const isHigh = asked >= FAR * wholeCores(high) && asked > FAR * reserve;
  if (!isLow && !isHigh) return undefined;
  const harm = isLow ? 'It may run slowly' : 'It may wait for cores that it will not use';
  const facts = contrast(formatCount(asked, 'core'), `about ${formatCount(expected, 'core')}`, needs);
  return `${facts} ${harm}: use --cores ${reserve}, or leave it out.`;
}

function contrast(asked: string, need: string, { runCount, usesInputSize }: Needs): string {
  const runs = formatCount(runCount, 'similar run');
  return `The job asks for ${asked}, but ${runs}${usesInputSize ? ', scaled to its input,' : ''} needed ${need}.`;
}
