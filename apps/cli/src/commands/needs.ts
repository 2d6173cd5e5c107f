import { call, getJob } from '@scansion/client/api';
import { columns, print, printJson } from '@scansion/client/terminal';
import { allocate, asSizeFlag } from '@scansion/pool/needs';
import {
  format,
  formatCommand,
  formatCount,
  type Job,
  type JobNeeds,
  type Needs,
  type PastRun,
  type Prediction,
  type Unit,
} from '@scansion/protocol';

const LEVELS: Record<Needs['level'], string> = {
  'same-command': 'of the same command and inputs',
  'same-program': 'of the same program with other inputs',
  'same-name': 'of the same name',
};

function describeRange(prediction: Prediction | null | undefined, unit: Unit): string {
  if (!prediction) return '–';
  const { expected, low, high } = prediction;
  return `${format(expected, unit)} (${format(low, unit)} to ${format(high, unit)})`;
}

function compare({ next, predicted, requested, used }: JobNeeds): string[] {
  const row = (title: string, unit: Unit, key: 'memoryBytes' | 'cores' | 'seconds', usedValue?: number | null) => [
    title,
    describeRange(next?.[key], unit),
    format(key === 'seconds' ? null : requested[key], unit),
    format(predicted?.[key]?.expected, unit),
    format(usedValue, unit),
  ];
  return columns([
    ['', 'NEXT RUN', 'THIS RUN: REQUESTED', 'PREDICTED', 'USED'],
    row('Memory', 'bytes', 'memoryBytes', used?.peakMemoryBytes),
    row('Cores', 'count', 'cores', used?.cores),
    row('Time', 'seconds', 'seconds', used?.seconds),
  ]);
}

function describeBasis({ runCount, level, usesInputSize, seconds }: Needs): string {
  const scaled = usesInputSize ? ', scaled to the size of its input' : '';
  const caveat = seconds ? '' : ' None was seen to succeed from start to end, so it may need more.';
  return `The model rests on ${formatCount(runCount, 'run')} ${LEVELS[level]}${scaled}.${caveat}`;
}

function describeAdvice(next: Needs): string[] {
  const { cores, memoryBytes } = allocate({ cores: null, memoryBytes: null }, next).allocation;
  // A size that is asked for becomes a limit, so it covers the whole range.
  const flags = `--cores ${cores} --memory ${asSizeFlag(Math.max(memoryBytes, next.memoryBytes?.high ?? 0))}`;
  return [
    `Submit it with ${flags}, or leave them out and the model fills them in.`,
    ...next.settings.map(({ knob, value, gain, job }) => `${knob}=${value} helped in ${job}: ${format(gain, 'gain')}.`),
  ];
}

function describeFixes({ reruns = [] }: Job): string[] {
  const helped = reruns.filter(({ verdict, rule }) => verdict === 'helped' && rule !== null);
  return helped.map(
    ({ command, after, gain }) => `${formatCommand(command)} helped in ${after}: ${format(gain, 'gain')}.`,
  );
}

function rowOf({ id, host, peakMemoryBytes, cores, seconds, inputBytes, isLowerBound }: PastRun): string[] {
  const atLeast = isLowerBound ? '≥ ' : '';
  return [
    id,
    host,
    (peakMemoryBytes === null ? '' : atLeast) + format(peakMemoryBytes, 'bytes'),
    format(cores, 'count'),
    atLeast + format(seconds, 'seconds'),
    format(inputBytes || null, 'bytes'),
  ];
}

export async function needs(name: string, options: { json?: boolean }): Promise<void> {
  if (options.json) return printJson(await call('GET', ['jobs', name, 'needs']));
  const job = await getJob(name);
  const model = await call('GET', ['jobs', job.id, 'needs']);
  const { next, warnings } = model;
  const basis = next ? describeBasis(next) : 'No similar run has done its work yet, so there is no model.';
  print(`${job.name} (${job.id}): ${job.state}. ${basis}`, '', ...compare(model));
  if (warnings.length > 0) print('', ...warnings);
  if (!next) return;
  const runs = columns([['RUN', 'HOST', 'MEMORY', 'CORES', 'TIME', 'INPUT'], ...next.runs.map(rowOf)]);
  const older = next.runCount - next.runs.length;
  print('', ...describeAdvice(next), ...describeFixes(job), '', ...runs, ...(older > 0 ? [`and ${older} older`] : []));
}
