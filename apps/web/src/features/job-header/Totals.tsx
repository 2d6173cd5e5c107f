import { format, formatCpuTime, formatMeanCores, type Job } from '@scansion/protocol';
import { Figures } from '../../ui/Facts.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { Panel } from '../../ui/Panel.tsx';

export function Totals({ job }: { job: Job }) {
  const { wallSeconds, peakMemoryBytes } = job.totals;
  const totals = {
    Elapsed: format(wallSeconds, 'seconds'),
    'CPU time': formatCpuTime(job.totals),
    'Average use': formatMeanCores(job.totals),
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
