import { format, type Job } from '@scansion/protocol';
import { Figures } from '../../ui/Facts.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { Panel } from '../../ui/Panel.tsx';

export function Totals({ job }: { job: Job }) {
  const { wallSeconds, cpuSeconds, peakMemoryBytes } = job.totals;
  const totals = {
    Elapsed: format(wallSeconds, 'seconds'),
    'CPU time': format(cpuSeconds, 'seconds'),
    'Average use': format(wallSeconds > 0 ? cpuSeconds / wallSeconds : null, 'cores'),
    'Peak memory': format(peakMemoryBytes, 'bytes'),
  };
  return (
    <Panel title="Totals">
      <Figures figures={totals} />
      {job.unavailable.map((reason) => (
        <Notice key={reason} tone="plain">
          {reason}
        </Notice>
      ))}
    </Panel>
  );
}
