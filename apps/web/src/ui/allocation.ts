import { type Allocation, formatBytes, formatCount, type Needs, type Resources } from '@scansion/protocol';

export const SOURCE_LABELS: Record<Allocation['memoryFrom'], string> = {
  request: 'as asked',
  model: 'from earlier runs',
  default: 'by default',
  retry: 'raised for a retry',
};

const LIKENESS: Record<Needs['level'], string> = {
  'same-command': 'of the same command',
  'same-program': 'of the same program',
  'same-name': 'of the same name',
};

export function formatResources({ cores, memoryBytes, gpus }: Resources): string {
  return `${formatCount(cores, 'core')}, ${memoryBytes > 0 ? formatBytes(memoryBytes) : 'default memory'}${gpus ? `, ${formatCount(gpus, 'GPU')}` : ''}`;
}

/** "3 runs of the same command". */
export function describeGrounds({ runCount, level, usesInputSize }: Needs): string {
  return `${formatCount(runCount, 'run')} ${LIKENESS[level]}${usesInputSize ? ', scaled by input size' : ''}`;
}
