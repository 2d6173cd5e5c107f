// The sentences that the home page and the wall both say.
import { formatCount, type Overview, type PoolGlance } from '@scansion/protocol';

export function describeWork({ running, queued }: Overview['counts']): string {
  const runs = running === 0 ? 'No job is running' : `${formatCount(running, 'job')} running`;
  return queued > 0 ? `${runs}, ${queued} queued` : runs;
}

export function describeHosts({ hostCount, idleCount }: PoolGlance): string {
  if (hostCount === 1) return idleCount === 1 ? 'The one host is idle' : 'The one host is not idle';
  if (idleCount === 0) return 'No host is idle';
  if (idleCount === hostCount) return hostCount === 2 ? 'Both hosts are idle' : `All ${hostCount} hosts are idle`;
  return `${idleCount} of ${hostCount} hosts ${idleCount === 1 ? 'is' : 'are'} idle`;
}

export const describeFreeCores = ({ freeCores, cores, freeGpus, gpus }: PoolGlance) =>
  `${freeCores} of ${formatCount(cores, 'core')}${gpus > 0 ? ` and ${freeGpus} of ${formatCount(gpus, 'GPU')}` : ''} free`;
