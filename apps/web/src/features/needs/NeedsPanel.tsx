import { format, isActive, type Job, type JobNeeds, type Needs } from '@scansion/protocol';
import { useNeeds } from '../../api/jobData.ts';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { Comparison } from './Comparison.tsx';
import { EarlierSettings } from './EarlierSettings.tsx';
import { PastRuns } from './PastRuns.tsx';

/** The totals come every second, so a running job's use needs no request of its own. */
function usedSoFar({ totals: { wallSeconds, cpuSeconds, peakMemoryBytes }, gpu }: Job): JobNeeds['used'] {
  return {
    cores: wallSeconds > 0 ? cpuSeconds / wallSeconds : 0,
    peakMemoryBytes,
    gpuMemoryBytes: gpu?.peakMemoryBytes || undefined,
    seconds: wallSeconds,
  };
}

function describeNext({ memoryBytes, gpuMemoryBytes, cores, seconds }: Needs): string {
  const parts = [
    memoryBytes && format(memoryBytes.expected, 'bytes'),
    gpuMemoryBytes ? `${format(gpuMemoryBytes.expected, 'bytes')} on a GPU` : null,
    cores && format(cores.expected, 'cores'),
    seconds && format(seconds.expected, 'seconds'),
  ].filter((part) => part !== null);
  const list = new Intl.ListFormat('en-GB').format(parts);
  return list && `The next run should need ${seconds ? 'about' : 'at least'} ${list}.`;
}

export function NeedsPanel({ job }: { job: Job }) {
  const { data: needs, error } = useNeeds(job);
  const isRunning = job.state === 'running';
  return (
    <Panel title="Needs">
      {!needs && <Refused error={error} />}
      {needs && (
        <>
          <EarlierSettings job={job} />
          <Comparison {...needs} used={isRunning ? usedSoFar(job) : needs.used} soFar={isRunning} totals={job.totals} />
          {needs.warnings.map((warning) => (
            <Notice key={warning} tone="warning">
              {warning}
            </Notice>
          ))}
          {needs.predicted ? (
            <PastRuns needs={needs.predicted} />
          ) : (
            <Quiet>No earlier run was like this one, so nothing was predicted.</Quiet>
          )}
          {!isActive(job) && needs.next && <Quiet>{describeNext(needs.next)}</Quiet>}
        </>
      )}
    </Panel>
  );
}
