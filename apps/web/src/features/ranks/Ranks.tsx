import { type Efficiency, formatCount, hostFocus, isActive, type Job, rankFocus, stillHolds } from '@scansion/protocol';
import { Notice } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { StaleLists } from '../../ui/StaleLists.tsx';
import { TONE_ICONS } from '../../ui/Tag.tsx';
import { Term } from '../../ui/Term.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { CallTable } from './CallTable.tsx';
import { PART_LABELS, PARTS } from './calls.ts';
import { PartSwatch, RankBars } from './RankBars.tsx';
import styles from './ranks.module.css';

const ACCEPTABLE = 0.8;

const FIGURES = [
  { name: 'parallelEfficiency', label: 'Parallel efficiency' },
  { name: 'loadBalance', label: 'Load balance' },
  {
    name: 'communicationEfficiency',
    label: 'Communication efficiency',
  },
] as const;

function Figures({ efficiency }: { efficiency: Efficiency | null }) {
  return (
    <dl className={styles.figures}>
      {FIGURES.map(({ name, label }) => {
        // Judged as it is written, so that 0.80 is never called less than 0.8.
        const text = efficiency?.[name].toFixed(2);
        const tone = Number(text) >= ACCEPTABLE ? 'good' : 'warning';
        const Shape = TONE_ICONS[tone];
        return (
          <div key={name} data-tone={text ? tone : 'plain'}>
            <dt>
              <Term name={label} />
            </dt>
            <dd>{text ?? 'unknown'}</dd>
            {text && (
              <dd>
                <Shape size={13} stroke={2.4} aria-hidden /> {tone === 'good' ? 'acceptable' : `below ${ACCEPTABLE}`}
              </dd>
            )}
          </div>
        );
      })}
    </dl>
  );
}

/** An MPI job over its whole run: each rank's useful time against its time in MPI. */
export function Ranks({ job }: { job: Job }) {
  const [params, change] = useUrlState();
  const ranks = job.ranks.toSorted((a, b) => a.rank - b.rank);
  const chosen = ranks.find(({ rank }) => String(rank) === params.get('rank'));
  const isFound = (id: string, focus: string) =>
    job.findings.some((each) => each.id === id && each.focus === focus && (stillHolds(each) || !isActive(job)));
  const slow = ranks.map(({ rank }) => rank).filter((rank) => isFound('load-imbalance', rankFocus(rank)));
  const hosts = new Set(ranks.flatMap(({ host }) => host ?? []));
  const slowHosts = [...hosts].filter((host) => isFound('slow-host', hostFocus(host)));
  const measured = ranks.some(({ calls }) => calls);
  const key = (
    <span className={styles.key}>
      <span>
        {formatCount(ranks.length, 'rank')}
        {hosts.size > 1 && ` on ${hosts.size} hosts`}, whole run
      </span>
      {measured &&
        PARTS.map((part) => (
          <span key={part}>
            <PartSwatch part={part} /> {PART_LABELS[part]}
          </span>
        ))}
    </span>
  );
  return (
    <Panel title="Ranks" aside={key}>
      {ranks.length === 0 && <Quiet>No rank has reported.</Quiet>}
      <RankBars
        ranks={ranks}
        slow={new Set(slow)}
        slowHosts={hosts.size > 1 ? new Set(slowHosts) : undefined}
        chosen={chosen?.rank}
        onChoose={(rank) => change({ rank }, { replace: chosen !== undefined })}
      />
      <div className={styles.below}>
        <Figures efficiency={job.efficiency} />
        {measured && <CallTable ranks={ranks} chosen={chosen} onAllRanks={() => change({ rank: undefined })} />}
      </div>
      {ranks.some(({ calls }) => !calls) && (
        <Notice tone="info">
          Ranks spin while they wait, so only the MPI probe can tell their useful time.{' '}
          {job.unavailable.filter((reason) => /mpi/i.test(reason)).join(' ')}
        </Notice>
      )}
      <StaleLists job={job} />
    </Panel>
  );
}
