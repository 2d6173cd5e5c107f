import {
  format,
  formatBytes,
  formatCount,
  formatNumber,
  freeOn,
  type Host,
  isInTouch,
  type Peer,
  type Resources,
} from '@scansion/protocol';
import { memo } from 'react';
import { Link } from 'react-router';
import { jobRoute } from '../../api/urls.ts';
import { ChoiceLink } from '../../ui/ChoiceLink.tsx';
import { labelsOf } from '../../ui/labels.ts';
import { Meter } from '../../ui/Meter.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { Term } from '../../ui/Term.tsx';
import { HostState } from './HostState.tsx';
import styles from './HostTable.module.css';
import { LOAD_COLOURS } from './loadPlot.ts';
import { describeLimits } from './pool.ts';

const NAMED_JOBS = 2;

export function Load({
  label,
  share,
  whose,
}: {
  label: string;
  share: number | null;
  whose: keyof typeof LOAD_COLOURS;
}) {
  return (
    <div className={styles.load}>
      <small>{label}</small>
      <Meter share={share ?? 0} colour={LOAD_COLOURS[whose]} />
      {format(share, 'share')}
    </div>
  );
}

export function FreeGpus({ free, size }: Record<'free' | 'size', Resources | undefined>) {
  if (!size?.gpus) return null;
  return (
    <p>
      {free ? (free.gpus ?? 0) : '–'} <small>of {formatCount(size.gpus, 'GPU')}</small>
    </p>
  );
}

export function JobLinks({ jobs }: Pick<Peer, 'jobs'>) {
  return (
    <td data-label="Jobs" className={styles.jobs}>
      {jobs.slice(0, NAMED_JOBS).map((job) => (
        <Link key={job.id} to={jobRoute(job.id)}>
          {job.name}
        </Link>
      ))}
      {jobs.length > NAMED_JOBS && <small>and {jobs.length - NAMED_JOBS} more</small>}
      {jobs.length === 0 && <small>none</small>}
    </td>
  );
}

const HostRow = memo(function HostRow({ host, chosen }: { host: Host; chosen: boolean }) {
  const { name, jobs } = host;
  // What was last heard of a host that is out of touch says nothing of it now.
  const [load, free] = isInTouch(host) ? [host.load, freeOn(host)] : [];
  return (
    <tr data-chosen={chosen || undefined}>
      <th scope="row" className={styles.host}>
        <ChoiceLink state={{ host: name }} chosen={chosen}>
          {name}
        </ChoiceLink>
        <small>{labelsOf(host).join(', ')}</small>
      </th>
      <td>
        <HostState host={host} />
      </td>
      <td>
        <Load label="Owner" share={load?.cpu ?? null} whose="owner" />
        <Load label="Pool" share={load?.poolCpu ?? null} whose="pool" />
      </td>
      <td data-label="Free">
        <p>
          {free ? formatNumber(free.cores) : '–'} <small>of {formatCount(host.cores, 'core')}</small>
        </p>
        <p>
          {format(free?.memoryBytes, 'bytes')} <small>of {formatBytes(host.memoryBytes)}</small>
        </p>
        <FreeGpus free={free} size={host} />
      </td>
      <JobLinks jobs={jobs} />
      <td data-label="Limits">{describeLimits(host)}</td>
    </tr>
  );
});

export function HostTable({ hosts, chosen }: { hosts: Host[]; chosen: string }) {
  return (
    <Panel title="Hosts">
      <table className={styles.table}>
        <thead>
          <tr>
            <th>Host</th>
            <th>State</th>
            <th>
              <Term name="Load" />
            </th>
            <th>
              <Term name="Free" />
            </th>
            <th>Jobs</th>
            <th>
              <Term name="Limits" />
            </th>
          </tr>
        </thead>
        <tbody>
          {hosts.map((host) => (
            <HostRow key={host.name} host={host} chosen={host.name === chosen} />
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
