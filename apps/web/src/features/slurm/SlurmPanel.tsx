import { Button } from '@mantine/core';
import {
  allocationOf,
  format,
  formatCount,
  formatNumber,
  isActive,
  type Job,
  markCpuBound,
  type SlurmAdvice,
  type SlurmUse,
} from '@scansion/protocol';
import { Link } from 'react-router';
import { Facts } from '../../ui/Facts.tsx';
import { Meter } from '../../ui/Meter.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { useCopy } from '../../ui/useCopy.ts';
import styles from './slurm.module.css';

const MOST_NODES = 16;

interface Amount {
  name: string;
  used: number | null;
  given: number | null;
  /** What was used, and what was given. */
  texts: [string, string];
}

function amountsOf(use: SlurmUse): Amount[] {
  const { usedCores, cpus, peakMemoryBytes, memoryBytes } = allocationOf(use);
  const amount = (name: string, used: number | null, given: number | null, unit: 'bytes' | 'seconds'): Amount => ({
    name,
    used,
    given,
    texts: [format(used, unit), format(given, unit)],
  });
  const time = amount('Time', use.usedSeconds, use.limitSeconds, 'seconds');
  if (use.nodes.length === 0) return [time];
  return [
    {
      name: 'CPUs, on average',
      used: usedCores,
      given: cpus,
      texts: [markCpuBound(use, formatNumber(usedCores)), formatNumber(cpus)],
    },
    amount('Peak memory', peakMemoryBytes, memoryBytes, 'bytes'),
    time,
  ];
}

function Nodes({ use }: { use: SlurmUse }) {
  return (
    <table className={styles.nodes}>
      <thead>
        <tr>
          <th>Node</th>
          <th>CPUs</th>
          <th>Peak memory</th>
        </tr>
      </thead>
      <tbody>
        {use.nodes.slice(0, MOST_NODES).map(({ name, usedCores, cpus, peakMemoryBytes }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>
              {markCpuBound(use, formatNumber(usedCores))} of {cpus}
            </td>
            <td>{format(peakMemoryBytes, 'bytes')}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function NextTime({ flags, note }: SlurmAdvice) {
  const { code, copied, copy } = useCopy();
  return (
    <div className={styles.next}>
      <h3>Next time, ask for</h3>
      <Button size="compact-xs" variant="default" onClick={copy}>
        {copied ? 'Copied' : 'Copy'}
      </Button>
      <code ref={code}>
        {flags.split(' ').map((flag) => (
          <span key={flag}>{flag} </span>
        ))}
      </code>
      {note && <p>{note}</p>}
    </div>
  );
}

/** The allocation against what was used. */
export function SlurmPanel({ job }: { job: Job }) {
  const { slurm: use, tasks } = job;
  if (!use) return null;
  const { id, cluster, partition, restarts, array, family, nodes, next } = use;
  const failed = tasks.filter(({ exitCode }) => exitCode);
  return (
    <Panel title="Slurm allocation" aside={`job ${id}`}>
      {next && <NextTime {...next} />}
      <dl className={styles.amounts}>
        {amountsOf(use).map(({ name, used, given, texts }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <b>{texts[0]}</b>
              {given !== null && ` of ${texts[1]}`}
            </dd>
            {given !== null && (
              <dd>
                <Meter share={(used ?? 0) / given} colour="series-first" />
              </dd>
            )}
          </div>
        ))}
      </dl>
      {nodes.length > 1 && <Nodes use={use} />}
      {nodes.length > MOST_NODES && <Quiet>And {formatCount(nodes.length - MOST_NODES, 'more node')}.</Quiet>}
      <Facts>
        <dt>Cluster</dt>
        <dd>
          {cluster}
          {partition && `, partition ${partition}`}
          {restarts > 0 && `; requeued ${formatCount(restarts, 'time')}`}
        </dd>
        {tasks.length > 0 && (
          <>
            <dt>Tasks</dt>
            <dd>
              {tasks.length}
              {failed[0] && `, of which ${failed.length} failed, as task ${failed[0].index} on ${failed[0].host} did`}
            </dd>
          </>
        )}
        {array && family && (
          <>
            <dt>Array</dt>
            <dd>
              task {array.task} of <Link to={`/?${new URLSearchParams({ search: family })}`}>array {array.job}</Link>
            </dd>
          </>
        )}
      </Facts>
      {isActive(job) && <Quiet>When it ends, this gives the flags for next time.</Quiet>}
    </Panel>
  );
}
