import { format, formatCount, isActive, type Job, type ProcessRow, processFocus } from '@scansion/protocol';
import { FocusButton } from '../../ui/FocusButton.tsx';
import { Swatch } from '../../ui/Meter.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { StaleLists } from '../../ui/StaleLists.tsx';
import { describeDoing } from '../../ui/threadStates.ts';
import styles from './processes.module.css';
import { type Branch, treeOrder } from './treeOrder.ts';

const DEEPEST_INDENT = 6;

function Process({ host, namesHost, process, depth }: Branch<ProcessRow> & { host: string; namesHost: boolean }) {
  const { program, pid, command, threads, ageSeconds } = process;
  const doing = describeDoing(process.doing);
  return (
    <tr>
      <td style={{ paddingLeft: Math.min(depth, DEEPEST_INDENT) * 14 }}>
        <div className={styles.process} data-child={depth > 0 || undefined}>
          <div>
            {process.charted ? (
              <FocusButton focus={processFocus(host, program, pid)}>{program}</FocusButton>
            ) : (
              <strong>{program}</strong>
            )}{' '}
            <small>
              {pid}
              {namesHost && ` on ${host}`} · {format(ageSeconds, 'seconds')}
              {threads > 1 && ` · ${formatCount(threads, 'thread')}`}
            </small>
          </div>
          <code title={command}>{command}</code>
        </div>
      </td>
      <td className={styles.usage}>
        <div>
          {format(process.cpuCores, 'cores')} · {format(process.memoryBytes, 'bytes')}
        </div>
        <small>
          <Swatch colour={doing.colour} /> {doing.label}
        </small>
      </td>
    </tr>
  );
}

export function ProcessTree({ job }: { job: Job }) {
  const live = isActive(job);
  const count = job.processes.length;
  const hosts = [...new Set(job.processes.map((row) => row.host ?? job.host))].sort();
  return (
    <Panel title="Processes" aside={count > 0 && (live ? `${count} listed` : 'as last seen')}>
      {count === 0 ? (
        <Quiet>{live ? 'Waiting for the first sample.' : 'They have all ended.'}</Quiet>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div className={styles.scroller} data-live={live || undefined} tabIndex={0}>
          <table className={styles.tree}>
            <thead>
              <tr>
                <th>Program, pid and age</th>
                <th className={styles.usage}>CPU and memory</th>
              </tr>
            </thead>
            <tbody>
              {hosts.flatMap((host) =>
                treeOrder(job.processes.filter((row) => (row.host ?? job.host) === host)).map((branch) => (
                  <Process key={`${host} ${branch.process.pid}`} host={host} namesHost={hosts.length > 1} {...branch} />
                )),
              )}
            </tbody>
          </table>
        </div>
      )}
      <StaleLists job={job} />
    </Panel>
  );
}
