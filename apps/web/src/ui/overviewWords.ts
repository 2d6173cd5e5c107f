// The sentences that the home page and the wall both say.
import { formatCount, type Overview, type PoolGlance } from '@scansion/protocol';

export function describeWork({ running, queued }: Overview['counts']): string {
  const runs = running === 0 ? 'No job is running' : `${formatCount(running, 'job')} running`;
  return queued > 0 ? `${runs}, ${queued} queued` : runs;
}

export function describeHosts({ hostCount, openCount }: PoolGlance): string {
  if (hostCount === 1) return openCount === 1 ? 'The one host is idle' : 'The one host is not idle';
  if (openCount === 0) return 'No host is idle';
  if (openCount === hostCount) return hostCount === 2 ? 'Both hosts are idle' : `All ${hostCount} hosts are idle`;
  return `${openCount} of ${hostCount} hosts ${openCount === 1 ? 'is' : 'are'} idle`;
}
