import { Button } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { format, type Job, markCpuBound, programFocus } from '@scansion/protocol';
import { FocusButton } from '../../ui/FocusButton.tsx';
import { Meter } from '../../ui/Meter.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { StaleLists } from '../../ui/StaleLists.tsx';
import styles from './processes.module.css';

const SHOWN_AT_FIRST = 8;

export function Programs({ job }: { job: Job }) {
  const [all, { toggle }] = useDisclosure();
  if (job.programs.length === 0) return null;
  const programs = job.programs.toSorted((a, b) => b.cpuSeconds - a.cpuSeconds);
  const totalSeconds = programs.reduce((sum, { cpuSeconds }) => sum + cpuSeconds, 0);
  return (
    <Panel title="CPU by program" aside="Click a name to chart it">
      <ul className={styles.programs}>
        {programs.slice(0, all ? undefined : SHOWN_AT_FIRST).map(({ program, cpuSeconds, peakMemoryBytes }) => (
          <li key={program}>
            <div>
              <FocusButton focus={programFocus(job.host, program)}>{program}</FocusButton>
              <span>
                {peakMemoryBytes !== null && <small>peak {format(peakMemoryBytes, 'bytes')} · </small>}
                {markCpuBound(job.totals, format(cpuSeconds, 'seconds'))}
              </span>
            </div>
            <Meter share={totalSeconds > 0 ? cpuSeconds / totalSeconds : 0} colour="state-running" />
          </li>
        ))}
      </ul>
      {programs.length > SHOWN_AT_FIRST && (
        <Button size="xs" variant="default" onClick={toggle}>
          {all ? 'Show fewer' : `Show all ${programs.length}`}
        </Button>
      )}
      <StaleLists job={job} />
    </Panel>
  );
}
